"""Times everyday commands on one core, against the same commands of an earlier commit.

python benchmarks/everyday_speed.py --against COMMIT [--passes N] [--only PATTERN]

This checkout and the commit are each installed from a wheel, with the newest packages that they allow. Each
pass runs every row once on both sides, with its own seed, and a ratio is taken within its pass.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from commands import pinned

CHECKOUT = Path(__file__).parents[1]
OWN_BOTS = " ".join(f"field-8/bot{number}.py" for number in range(4))


@dataclass(frozen=True)
class Row:
    """One row of the output. Its commands are timed together, with SEED and OUT filled in."""

    title: str
    target: float
    commands: str


ROWS = (
    Row(
        "The starter against three `heuristic`, 20 games",
        3,
        "match skull-king v1 heuristic --seats 4 --games 20 --seed SEED",
    ),
    Row("The same, 100 games", 2.5, "match skull-king v1 heuristic --seats 4 --games 100 --seed SEED"),
    Row("Four different `.py` bots, 100 games", 2.2, f"match skull-king {OWN_BOTS} --games 100 --seed SEED"),
    Row("`compare` of the tutorial's edit", 2, "compare skull-king v2 v1 --seed SEED"),
    Row("`check` of the starter", 2, "check skull-king v1"),
    Row("`make demo`, once installed", 2, "league demo.toml --out OUT; report OUT"),
    Row(
        "A sandboxed league of 8 `.py` bots, 112 games each", 1.4, "league field-8.toml --out OUT --seed SEED"
    ),
    Row(
        "A sandboxed league of 40 `.py` bots, 200 games each", 3, "league field-40.toml --out OUT --seed SEED"
    ),
    Row("2,000 games of `random`", 1, "match skull-king random --seats 4 --games 2000 --seed SEED"),
)


def install(folder: Path, source: Path) -> Path:
    """Installs the project in `source` into a new environment, and returns its command."""
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    options = ["--compile-bytecode", "--link-mode=copy", "--reinstall-package=doubloon"]
    subprocess.run([*uv, "pip", "install", "--python", str(folder), *options, str(source)], check=True)
    return folder / "bin" / "doubloon"


def write_bots(folder: Path, doubloon: Path) -> None:
    """Writes the starter, the tutorial's edit of it, and two leagues of bots that differ in their bids."""
    for name in "v1", "v2":
        subprocess.run([doubloon, "new", "skull-king", folder / name], check=True, capture_output=True)
    starter = edited = (folder / "v1" / "bot.py").read_text(encoding="utf-8")
    for old, new in _tutorial_edits():
        edited = edited.replace(old, new)
    assert edited != starter
    (folder / "v2" / "bot.py").write_text(edited, encoding="utf-8")
    (folder / "demo.toml").write_bytes((CHECKOUT / "examples" / "demo.toml").read_bytes())
    for bots, games in (8, 112), (40, 200):
        (field := folder / f"field-{bots}").mkdir()
        for number in range(bots):
            code = starter.replace('"strong", 22', f'"strong", {15 + number / 3:.1f}')
            (field / f"bot{number}.py").write_text(code, encoding="utf-8")
        settings = f'game = "skull-king"\nseats = 4\ngames_per_bot = {games}\nsandbox = "required"\n'
        field.with_suffix(".toml").write_text(f'{settings}bots_from = "{field.name}"\n', encoding="utf-8")


def _tutorial_edits() -> Iterator[tuple[str, str]]:
    [tutorial] = (CHECKOUT / "docs").rglob("tutorial.md")
    for diff in re.findall(r"--- my_bot/bot\.py\n(.*?)```", tutorial.read_text(encoding="utf-8"), re.S):
        lines = diff.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != mark) for mark in "+-")
        yield old, new


def seconds_for(row: Row, doubloon: Path, folder: Path, seed: int) -> float:
    """Runs the row's commands on one core, and returns the time that they take."""
    with tempfile.TemporaryDirectory(dir=folder) as results, pinned(1):
        commands = row.commands.replace("SEED", str(seed)).replace("OUT", f"{Path(results).name}/out")
        started = time.perf_counter()
        for command in commands.split(";"):
            done = subprocess.run([doubloon, *command.split()], cwd=folder, capture_output=True, check=False)
            if done.returncode:
                sys.exit(f"{doubloon} {command} exited with {done.returncode}:\n{done.stderr.decode()}")
        return time.perf_counter() - started


def main() -> None:
    """Takes the measurements and prints them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", required=True, metavar="COMMIT")
    parser.add_argument("--passes", type=int, default=3)
    parser.add_argument("--only", default="", help="only the rows whose title matches this pattern")
    options = parser.parse_args()
    times: dict[Row, list[list[float]]] = {row: [] for row in ROWS if re.search(options.only, row.title)}
    with tempfile.TemporaryDirectory(prefix="doubloon-") as scratch:
        source, folder = Path(scratch, "source"), Path(scratch, "work")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", CHECKOUT, source], check=True)
        subprocess.run(["git", "-C", source, "checkout", "--quiet", options.against], check=True)
        sides = [install(Path(scratch, "before"), source), install(Path(scratch, "now"), CHECKOUT)]
        write_bots(folder, sides[0])
        for seed in range(1, options.passes + 1):
            for row, passes in times.items():
                # The sides take turns to go first, so that a drift in the machine's speed favours neither.
                order = sides if seed % 2 else sides[::-1]
                seconds = {side: seconds_for(row, side, folder, seed) for side in order}
                passes.append([seconds[side] for side in sides])
                print(
                    f"Pass {seed}: {row.title}: {passes[-1][0]:.2f} s, {passes[-1][1]:.2f} s", file=sys.stderr
                )
    print(f"| On one core | {options.against} | Now | Times as fast | Spread | Target |")
    print("|---|--:|--:|--:|---|--:|")
    for row, passes in times.items():
        before, now = (statistics.median(side) for side in zip(*passes, strict=True))
        ratios = sorted(one / other for one, other in passes)
        spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}" if len(ratios) > 1 else "one pass"
        figures = f"{before:.1f} s | {now:.1f} s | {statistics.median(ratios):.2f} | {spread}"
        print(f"| {row.title} | {figures} | {row.target:g} |")


if __name__ == "__main__":
    main()
