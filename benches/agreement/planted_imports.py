"""Compare auditscan with import-linter on a project as it is, and with one import planted at a time.

Usage: planted_imports.py AUDITSCAN PROJECT PACKAGE...

Each PACKAGE is a folder of PROJECT that is imported by its path, and is made to import each of the others.
The work is done in a copy. `lint-imports` must be on the PATH. Exits 1 when a verdict differs.
"""

import itertools
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def fails(command: list[str], project: Path) -> bool:
    run = subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)
    if run.returncode and "BROKEN" not in run.stdout and "error[boundary-leak]" not in run.stdout:
        sys.exit(f"{command[0]} could not run: {run.stdout}{run.stderr}")
    return run.returncode != 0


def main(auditscan: str, original: str, *packages: str) -> int:
    auditscan = str(Path(auditscan).resolve())
    commands = [["lint-imports", "--no-cache"], [auditscan, "scan", "--rule", "boundary-leak"]]
    with tempfile.TemporaryDirectory() as folder:
        project = Path(shutil.copytree(original, Path(folder, "project")))
        subprocess.run([auditscan, "init", "--no-input", "."], cwd=project, check=True)
        verdicts = {"as shipped": [fails(command, project) for command in commands]}
        for importer, imported in itertools.permutations(packages, 2):
            planted = project / importer / "planted.py"
            planted.write_text(f"import {imported.replace('/', '.')}\n")
            verdicts[f"{importer} -> {imported}"] = [fails(command, project) for command in commands]
            planted.unlink()
    differing = {case: pair for case, pair in verdicts.items() if pair[0] != pair[1]}
    for case, (theirs, ours) in differing.items():
        print(f"{case}: import-linter fails: {theirs}, auditscan fails: {ours}")
    broken = sum(theirs for theirs, _ in verdicts.values())
    print(f"as shipped, they fail: {verdicts['as shipped']}")
    print(f"{len(verdicts) - len(differing)} of {len(verdicts)} verdicts agree; import-linter fails {broken}")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
