"""A launcher that starts nothing: it prints what healthy workers would, for the hosts in the JSON file $MOCK_FABRIC.

That file has `hosts`, each with its adapters as "name kind up [network]"; `findings`, by rail; and `broken`, the rails
on which a launch prints nothing and exits with the given status. With `strays`, a scan lands on those hosts.
It stalls unless its timeout is longer than `start_s`.
"""

import itertools
import json
import os
import sys
from pathlib import Path


def chosen_hosts(words: list[str], known: list[str]) -> list[str]:
    """As in real launchers, the last list counts."""
    lists = [value for option, value in itertools.pairwise(words) if option in ("--nodelist", "-w", "-hosts", "-H")]
    names = lists[-1].split(",") if lists else known
    return [host for host in known if host in names or host.split(".")[0] in names]


def scan(fabric: dict, hosts: list[str], rail: str) -> list[dict]:
    run = {"type": "run", "schema": 1, "version": "0", "started": "2026-01-01T00:00:00Z", "command": "links"}
    test = {"type": "test", "id": 0, "test": "links", "engine": "mpi", "op": "isend", "pairs": "hosts"}
    findings = [{"type": "finding", "message": "slow", **finding} for finding in fabric["findings"].get(rail, [])]
    summary = {"verdict": "fault" if findings else "no-fault", "message": "equal", "covered": "all"}
    return [
        {**run, "library": "none", "ranks": len(hosts), "hosts": hosts},
        {**test, "time_means": "nothing", "endpoints": len(hosts), "rounds": 1},
        *findings,
        {"type": "end", "complete": True, "scan": summary},
    ]


def main(words: list[str]) -> int:
    fabric = json.loads(Path(os.environ["MOCK_FABRIC"]).read_text())
    hosts = chosen_hosts(words, list(fabric["hosts"]))
    if words == ["--version"]:
        print("HYDRA")
    elif words[-1] == "adapters":
        for host in hosts:
            fields = (field for adapter in fabric["hosts"][host] for field in [*adapter.split(), "", "", "", ""][:7])
            print("halftrip-host", host, *fields, sep="\t")
    elif (rail := words[words.index("--adapters") + 1]) in fabric["broken"]:
        return fabric["broken"][rail]
    elif int(words[-1].removeprefix("--timeout=").removesuffix("s")) <= fabric["start_s"]:
        return 4
    else:
        for record in scan(fabric, fabric["strays"] or hosts, rail):
            print(json.dumps(record, separators=(",", ":")))
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
