"""Holds what the product offers against a list that is written out in this folder."""

from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def pinned(name):
    lines = (HERE / name).read_text(encoding="utf-8").splitlines()
    return {line for line in lines if line and not line.startswith("#")}


def hold(name, offered):
    promised, offered = pinned(name), set(offered)
    gone, new = sorted(promised - offered), sorted(offered - promised)
    message = [
        f"What is offered differs from tests/surface/{name}. A line there may grow, but never lose a part.",
        *(f"promised: {line}" for line in gone),
        *(f"offered:  {line}" for line in new),
    ]
    assert not gone and not new, "\n".join(message)


def manual():
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    return {page.name: page.read_text(encoding="utf-8") for page in pages}
