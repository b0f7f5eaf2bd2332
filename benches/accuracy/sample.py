"""Draw findings at random from applications, add up the verdicts on them, and count the known faults caught.

Usage: sample.py draw AUDITSCAN APPLICATIONS TREES SEED
       sample.py tally LABELS
       sample.py recall AUDITSCAN FAULTS TREES

APPLICATIONS has a JSON object on each line, with `repo`, `commit` and, where one was written, `config`. Each is checked
out in TREES, as `owner+name`. `draw` prints a finding on each line. LABELS holds those lines, each with `right` added.
FAULTS has a stretch of code on each line, with the rule that it breaks or `none`; `recall` counts those reported.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Record = dict[str, Any]

DRAWN = 60
DECIDING = 20
MOST_FROM_ONE = 4
AIMS = {"violation": 0.9, "needs-review": 0.7}
# A config changes nothing that the other rules report, so they are drawn once.
NEED_CONFIG = {
    "boundary-leak",
    "hardcoded-prior",
    "laundered-uncertainty",
    "missing-lineage",
    "uncontracted-output",
    "unexplained-drift",
}
# A stub that reports success may fairly be named by any of these.
STAND_IN_RULES = {"escaped-fakery", "laundered-uncertainty", "overstated-maturity", "suppressed-null"}


def read(path: str) -> list[Record]:
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8-sig").splitlines() if line.strip()]


def scan(auditscan: str, tree: Path, *options: str) -> list[Record]:
    command = [auditscan, "scan", "--format", "json", *options, "."]
    run = subprocess.run(command, cwd=tree, capture_output=True, text=True, check=False)
    if run.returncode not in (0, 1):
        sys.exit(f"{tree} could not be scanned: {run.stderr}")
    return [finding for finding in json.loads(run.stdout)["findings"] if finding["status"] in AIMS]


def findings(auditscan: str, application: Record, trees: Path) -> Iterator[Record]:
    tree = trees / application["repo"].replace("/", "+")
    found = [("none", finding) for finding in scan(auditscan, tree)]
    if "config" in application:
        with tempfile.NamedTemporaryFile("w", suffix=".toml", encoding="utf-8") as config:
            print(application["config"], file=config, flush=True)
            declared = scan(auditscan, tree, "--config", config.name)
        found += [("declared", finding) for finding in declared if finding["rule"] in NEED_CONFIG]
    for mode, finding in found:
        yield {"repo": application["repo"], "config": mode, **finding}


def grouped(records: Iterable[Record]) -> list[tuple[tuple[str, str, str], list[Record]]]:
    groups = defaultdict(list)
    for record in records:
        groups[record["config"], record["rule"], record["status"]].append(record)
    return sorted(groups.items())


def draw(population: Iterable[Record], seed: str) -> Iterator[Record]:
    for key, group in grouped(population):
        random.Random(f"{seed} {' '.join(key)}").shuffle(group)
        taken: Counter[str] = Counter()
        for finding in group:
            if taken[finding["repo"]] < MOST_FROM_ONE and taken.total() < DRAWN:
                taken[finding["repo"]] += 1
                yield {**finding, "rank": taken.total()}


def share(labels: list[Record], aim: float) -> str:
    right = sum(label["right"] for label in labels)
    text = f"{right} of {len(labels)}"
    return text if right / len(labels) >= aim else f"**{text}**"


def tally(labels: list[Record]) -> Iterator[str]:
    for (mode, rule, status), group in grouped(labels):
        first = [label for label in group if label["rank"] <= DECIDING]
        yield f"| {mode} | `{rule}` | {status} | {share(first, AIMS[status])} | {share(group, AIMS[status])} |"


def is_caught(site: Record, found: list[Record]) -> bool:
    rules = {site["rule"]} if site["rule"] == "hardcoded-prior" else STAND_IN_RULES
    places = (place for finding in found if finding["rule"] in rules for place in [finding, *finding["related"]])
    return any(
        place["path"] == site["path"]
        and place["line"]
        and place["line"] <= site["end"]
        and site["start"] <= (place.get("end_line") or place["line"])
        for place in places
    )


def recall(auditscan: str, sites: list[Record], trees: Path) -> Iterator[str]:
    found = {repo: scan(auditscan, trees / repo.replace("/", "+")) for repo in {site["repo"] for site in sites}}
    groups = defaultdict(list)
    for site in sites:
        groups[site["found_by"], site["rule"]].append(is_caught(site, found[site["repo"]]))
    for (found_by, rule), caught in sorted(groups.items()):
        yield f"| {found_by} | {rule} | {sum(caught)} of {len(caught)} |"


def main(arguments: list[str]) -> None:
    match arguments:
        case ["draw", auditscan, applications, trees, seed]:
            program = str(Path(auditscan).resolve())
            population = (found for one in read(applications) for found in findings(program, one, Path(trees)))
            print(*map(json.dumps, draw(population, seed)), sep="\n")
        case ["tally", labels]:
            print(*tally(read(labels)), sep="\n")
        case ["recall", auditscan, faults, trees]:
            print(*recall(str(Path(auditscan).resolve()), read(faults), Path(trees)), sep="\n")
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
