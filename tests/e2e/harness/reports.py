"""Result files made up for `halftrip report`, and its page read back with no help from halftrip."""

import itertools
import json
import random
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from harness.jobs import halftrip
from harness.results import Record

MARKUP = '</script></style></title><img src=x onerror=alert(1)>"\' onload="x&amp;]]><!--%s%n'
TYPICAL_MB_PER_S = 10_000

_starts = itertools.count()


def point(size: int, time_ns: float, **more: object) -> Record:
    """With an interval of 10% each way, and the rates of one message."""
    figures = {"time_ns": time_ns, "low_ns": time_ns * 0.9, "high_ns": time_ns * 1.1, "msgs_per_s": 1e9 / time_ns}
    rate = {"mb_per_s": size * 1e3 / time_ns} if size else {}
    state = {"verified": "passed", "outcome": "converged"}
    return {"type": "point", "test": 0, "bytes": size, **figures, **rate, **state, **more}


def gap(size: int, verified: str = "unchecked", reason: str = "no room") -> Record:
    return {"type": "point", "test": 0, "bytes": size, "verified": verified, "outcome": "skipped", "reason": reason}


def finding(kind: str, message: str, **more: object) -> Record:
    return {"type": "finding", "kind": kind, "message": message, **more}


def warning(code: str, message: str) -> Record:
    return {"type": "warning", "code": code, "message": message}


def launch(*records: Record, run: Record | None = None, complete: bool = True, **test: object) -> list[Record]:
    """Each starts at its own time, so that none is taken for a copy."""
    started = f"2026-01-02T03:04:05.{next(_starts):06}Z"
    return [
        {"type": "run", "schema": 1, "started": started, "ranks": 2, "hosts": ["a", "b"], **(run or {})},
        {"type": "test", "id": 0, "test": "latency", "engine": "mpi", "op": "send", **test},
        *records,
        *([{"type": "end", "complete": True}] if complete else []),
    ]


def launches(times_ns: dict[int, float], count: int = 6, run: Record | None = None) -> list[Record]:
    """Launches whose times lie within 1% of these."""
    factors = [0.99 + 0.02 * index / count for index in range(count)]
    made = [launch(*(point(size, time * factor) for size, time in times_ns.items()), run=run) for factor in factors]
    return list(itertools.chain(*made))


def scan(
    hosts: list[str], slow: dict[tuple[str, str], float], *notes: Record, rounds: int | None = None
) -> Iterator[Record]:
    """Pairs within 2% of the typical bandwidth, but for `slow`. In round k, a host sends to the k-th after it."""
    noise = random.Random(1)
    *head, end = launch(run={"hosts": hosts}, test="links", pairs="hosts", endpoints=len(hosts), window=4)
    yield from head
    for step in range(1, (rounds or len(hosts) - 1) + 1):
        for pair in zip(hosts, hosts[step:] + hosts[:step], strict=True):
            rate = slow.get(pair) or TYPICAL_MB_PER_S * noise.uniform(0.98, 1.02)
            yield point(2**19, 2**19 * 1e3 / rate, latency_ns=1500, to=pair[1], **{"from": pair[0]})
    yield from (*notes, end)


def full_of(text: str) -> list[Record]:
    """Results with `text` in every place that a report shows."""
    run = dict.fromkeys(["library", "conduit", "command", "binding", "version", "imported_from"], text)
    run |= {"hosts": [text], "tuning": {text: text}, "placement": [{"host": text, "cpus": text}]}
    run |= {"clock": {"name": text}}
    tails = {"count": 5000, "p50_ns": 1, "p99_ns": 2, "p999_ns": 3, "max_ns": 4}
    records = [point(8, 1000, tails=tails), point(16, 2000), gap(32, reason=text), warning(text, f"{text}\n{text}")]
    names = dict.fromkeys(["test", "engine", "op", "sync", "time_means"], text)
    hosts = [f"{text}{index}" for index in range(20)]
    return [*launch(*records, run=run, **names), *scan(hosts, {}, finding("slow-host", text, host=hosts[3]))]


def save(path: Path, records: Iterable[Record]) -> Path:
    path.parent.mkdir(exist_ok=True)
    with path.open("w") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def write_report(folder: Path, *inputs: Iterable[Record] | Path, options: Iterable[object] = ()) -> Path:
    """Records are saved as 0.jsonl, 1.jsonl and so on."""
    paths = [each if isinstance(each, Path) else save(folder / f"{i}.jsonl", each) for i, each in enumerate(inputs)]
    finished = halftrip("report", *paths, "-o", folder / "report.html", "--force", *options)
    assert finished.status == 0, finished
    return folder / "report.html"


class _Tree(HTMLParser):
    UNCLOSED = frozenset({"meta", "link", "option", "br"})

    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("document")]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = SubElement(self.open[-1], tag, {name: value or "" for name, value in attrs})
        if tag not in self.UNCLOSED:
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        assert self.open.pop().tag == tag

    def handle_data(self, data: str) -> None:
        SubElement(self.open[-1], "#text").text = data


def parse(path: Path) -> Element:
    """Asserts that the page is UTF-8, and that it closes what it opens."""
    tree = _Tree()
    tree.feed(path.read_text(encoding="utf-8"))
    (root,) = tree.open
    return root


def text_of(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def of_class(root: Element, name: str) -> list[Element]:
    return [element for element in root.iter() if name in element.get("class", "").split()]


def rows_of(table: Element) -> list[list[str]]:
    return [[text_of(cell) for cell in row if cell.tag in ("th", "td")] for row in table.iter("tr")]
