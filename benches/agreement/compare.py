"""Compares auditscan's import edges and branch counts with those of each language's own tools."""

import argparse
import ast
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import grimp

LEAST_EDGES_FOUND = 0.995
MOST_EDGES_EXTRA = 0.02
LEAST_FILES_AGREEING = 0.998

# The reference parsers have no node for `else if`: it is one more `if`.
COUNTED_AS = {"if": "if", "else-if": "if", "ternary": "ternary", "catch": "catch", "case": "case"}
PYTHON_NODES = {ast.If: "if", ast.IfExp: "ternary", ast.ExceptHandler: "catch", ast.match_case: "case"}

Edge = tuple[str, str]
Counts = dict[str, Counter[str]]


def json_from(command: list[str | Path], folder: Path) -> Any:
    return json.loads(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)


def from_auditscan(binary: Path, command: str, project: Path) -> tuple[Any, Path]:
    """A command's result, and the root that its paths start from."""
    folders = [project, *project.parents]
    marked = (folder for marker in ("auditscan.toml", ".git") for folder in folders if (folder / marker).exists())
    return json_from([binary, command, "--format", "json"], project), next(marked, project)


def module_name(file: Path, project: Path) -> str:
    return ".".join(file.relative_to(project).with_suffix("").parts).removesuffix(".__init__")


def edges_agree(binary: Path, project: Path, package: str) -> bool:
    sys.path.insert(0, str(project))
    graph = grimp.build_graph(package, cache_dir=None)
    modules = graph.modules
    expected = {(a, b) for a in modules for b in graph.find_modules_directly_imported_by(a) if a != b}
    result, root = from_auditscan(binary, "graph", project)
    ours: set[Edge] = {
        (module_name(root / edge["from"], project), module_name(root / edge["to"], project)) for edge in result["edges"]
    }
    ours = {(a, b) for a, b in ours if a in modules and b in modules}
    for label, edges in (("missed", expected - ours), ("extra", ours - expected)):
        for importer, imported in sorted(edges):
            print(f"  {label}: {importer} -> {imported}")
    found, extra = len(expected & ours), len(ours - expected)
    print(f"{package} imports: {found} of grimp's {len(expected)} edges found, {extra} extra")
    return found >= LEAST_EDGES_FOUND * len(expected) and extra < MOST_EDGES_EXTRA * len(expected)


def python_counts(project: Path) -> Counts:
    counts = {}
    for file in sorted(project.rglob("*.py")):
        try:
            tree = ast.parse(file.read_bytes())
        except SyntaxError:
            print(f"  left out, as Python rejects it: {file.relative_to(project)}")
            continue
        counts[str(file)] = Counter(PYTHON_NODES[type(node)] for node in ast.walk(tree) if type(node) in PYTHON_NODES)
    return counts


def typescript_counts(project: Path) -> Counts:
    files = sorted(project.rglob("*.ts"))
    counts = json_from(["node", Path(__file__).resolve().with_name("count-branches.mjs"), *files], project)
    return {file: Counter(kinds) for file, kinds in counts.items()}


def branches_agree(binary: Path, project: Path, expected: Counts) -> bool:
    result, root = from_auditscan(binary, "branches", project)
    ours = {
        str(root / file["path"]): Counter(COUNTED_AS[b["kind"]] for b in file["branches"] if b["kind"] in COUNTED_AS)
        for file in result["files"]
    }
    differing = [file for file in expected if ours.get(file) != expected[file]]
    for file in differing:
        print(f"  {Path(file).relative_to(project)}: expected {expected[file]}, got {ours.get(file)}")
    agreeing, branches = len(expected) - len(differing), sum(kinds.total() for kinds in expected.values())
    print(f"{project.name} branches: {agreeing} of {len(expected)} files agree, {branches} branches")
    return branches > 0 and agreeing >= LEAST_FILES_AGREEING * len(expected)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the auditscan binary")
    parser.add_argument("corpus", type=Path, help="the folder that get-corpus.sh filled")
    arguments = parser.parse_args()
    binary, corpus = arguments.binary.resolve(), arguments.corpus.resolve()
    django, rxjs = corpus / "python/django", corpus / "typescript/rxjs"
    verdicts = [
        edges_agree(binary, django, "django"),
        branches_agree(binary, django, python_counts(django)),
        branches_agree(binary, rxjs, typescript_counts(rxjs)),
    ]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
