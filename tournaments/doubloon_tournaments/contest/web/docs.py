"""The pages of Doubloon's own docs that a contest shows, and the rules page that is made of parts of them."""

from __future__ import annotations

import posixpath
import re
from functools import cache, partial

from doubloon_common.formatting import format_seconds
from doubloon_rules.registry import Setup
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.contest.distribution import shipped_file
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.web.markdown import Article, read_article, sections
from doubloon_tournaments.presentation.rules_guide import RulesGuide

DOCS = {
    "entrants": "docs/guides/entrants.md",
    "tutorial": "docs/guides/tutorial.md",
    "sdk": "docs/reference/sdk.md",
    "simulator": "docs/reference/simulator.md",
    "sample-bots": "docs/reference/sample-bots.md",
    "bot-folders": "docs/reference/bot-folders.md",
    "compiled-bots": "docs/guides/compiled-bots.md",
    "faults": "docs/reference/faults.md",
    "replay": "docs/reference/replay.md",
    "tuning": "docs/guides/tuning.md",
    "batch": "docs/reference/batch.md",
    "learning": "docs/guides/learning.md",
    "commands": "docs/reference/commands.md",
    "line-protocol": "docs/reference/line-protocol.md",
    "protocol": "docs/reference/protocol.md",
    "skull-king": "docs/reference/skull-king.md",
    "skull": "docs/reference/skull.md",
    "deals": "docs/reference/deals.md",
    "ratings": "docs/reference/ratings.md",
    "systems": "docs/reference/systems.md",
    "glossary": "docs/glossary.md",
}
"""The path of each page that is served at /docs/NAME. A game's rules have the game's name."""
_NAMES = {path: name for name, path in DOCS.items()}
_FAULT_SECTIONS = ("Faults and clocks", "Kinds", "Clocks")


@cache
def doc(name: str) -> Article:
    """Returns a page of the docs. Raises NotFound unless it is one that a contest shows."""
    if name not in DOCS:
        raise NotFound("The docs have no such page.")
    return read_article(_source(name), partial(_address, name))


def game_rules(setup: Setup, guide: RulesGuide) -> Article:
    """Returns the game's page of the docs, without what does not apply under these rules."""

    def applies(text: str) -> bool:
        return not any(re.search(pattern, text) for pattern in guide.left_out)

    kept: list[tuple[int, str]] = []
    for level, heading, markdown in reversed(list(sections(_source(setup.game)))):
        # A row of a table is judged by its first cell.
        lines = [line for line in markdown.split("\n") if line[:1] != "|" or applies(line.split("|")[1])]
        has_content = any(lines[1:]) or (kept and kept[0][0] > level)
        if applies(heading) and has_content:
            kept.insert(0, (level, "\n".join(lines)))
    source = "".join(markdown for _, markdown in kept)
    return read_article(source, partial(_address, setup.game), guide.is_card)


def faults_and_clocks(limits: Limits) -> Article:
    """Returns the start of the page on faults, with these limits in place of the defaults."""
    parts = (markdown for _, heading, markdown in sections(_source("faults")) if heading in _FAULT_SECTIONS)
    source = "".join(parts).replace("| Limit | Default |", "| Limit | Here |")
    clock_row = re.compile(r"^(\| `(move_time|time_bank|startup_time)` \|)[^|]+", re.MULTILINE)
    source = clock_row.sub(lambda row: f"{row[1]} {format_seconds(getattr(limits, row[2]))} ", source)
    return read_article(f"#\n\n{source}", partial(_address, "faults"))


@cache
def _source(name: str) -> str:
    return shipped_file(DOCS[name]).read_text(encoding="utf-8")


def _address(page: str, target: str) -> str | None:
    """Returns where a link in a page of the docs leads on the site, or None if its target is not shown."""
    if target.startswith(("http:", "https:")):
        return target
    path, hash_sign, anchor = target.partition("#")
    name = _NAMES.get(posixpath.normpath(posixpath.join(DOCS[page], "..", path))) if path else page
    return name and f"/docs/{name}{hash_sign}{anchor}"
