"""An interactive bash or zsh on a terminal, in which a test types a line and presses Tab."""

import contextlib
import fcntl
import os
import pty
import re
import shutil
import struct
import termios
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.processes import Variables, started

# In each, Tab lists the candidates at once, and Ctrl-T prints the line in markers and clears it.
SHELLS = {
    "bash": (
        "--norc --noprofile -i",
        """
        PS1=
        bind 'set show-all-if-ambiguous on'; bind 'set completion-query-items 0'; bind 'set page-completions off'
        bind -x '"\\C-t": printf "<<%s>>" "$READLINE_LINE"; READLINE_LINE='
        """,
    ),
    "zsh": (
        "--no-rcs -i",
        """
        PS1= LISTMAX=1000
        unsetopt list_ambiguous
        bindkey -e
        show() { zle -R; printf '<<%s>>' "$BUFFER"; BUFFER=; zle -R -c; }
        zle -N show; bindkey '^T' show
        """,
    ),
}
COMPINIT = "autoload -U compinit; compinit -u -D"


@dataclass
class Shell:
    terminal: int

    def type(self, keys: str) -> tuple[str, str]:
        """What the screen then showed, and the line."""
        os.write(self.terminal, keys.encode())
        screen = b""
        while not re.search(rb"<<.*>>", screen):
            screen += os.read(self.terminal, 65536)
        shown, line = re.match(r"(.*)<<(.*)>>", screen.decode(), re.DOTALL).groups()
        assert not re.search(r"bash: |_halftrip\w*:", shown), shown
        shown = re.sub(r"\x1b\[\d*A", "\n", shown)  # zsh goes back up to the line
        return re.sub(r"\x1b\[[\d;?]*[A-Za-z]|\x07", " ", shown), line

    def completed(self, line: str) -> str:
        return self.type(f"{line}\t\x14")[1].rstrip()

    def offered(self, line: str) -> set[str]:
        """The candidates, where there are several, without the descriptions that zsh adds."""
        rows = self.type(f"{line}\t\x14")[0].split("\n")[1:]
        return {word for row in rows if line not in row for word in row.partition(" -- ")[0].split()}


@contextlib.contextmanager
def interactive(name: str, folder: Path, set_up: str, env: Variables | None = None) -> Iterator[Shell]:
    if not shutil.which(name):
        pytest.skip(f"{name} is not on PATH")
    flags, keys = SHELLS[name]
    (folder / ".set-up").write_text(f"{keys}\n{set_up}\nprintf '<<ready>>'\n")
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 1000, 250, 0, 0))
    variables = {"TERM": "xterm", "HOME": str(folder), "INPUTRC": os.devnull, "LC_ALL": "C", **(env or {})}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with started([name, *flags.split()], variables, cwd=folder, **streams) as process:
        os.close(theirs)
        try:
            shell = Shell(ours)
            shell.type(". ./.set-up\n")
            # Until the line editor has the terminal again, the terminal itself would act on the keys.
            while termios.tcgetattr(ours)[3] & termios.ICANON and process.poll() is None:
                os.sched_yield()
            yield shell
        finally:
            process.kill()
            os.close(ours)
