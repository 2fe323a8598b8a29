"""Finds entries that have the same files as another owner's, or that are a house or sample bot."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from pathlib import Path

from doubloon_bots import sample_bots
from doubloon_common.formatting import join_names
from doubloon_rules.registry import GAMES
from doubloon_tournaments.audit.field import are_rivals
from doubloon_tournaments.audit.findings import Finding
from doubloon_tournaments.audit.tokens import is_source, read_tokens
from doubloon_tournaments.launch.bot_store import frozen_folder
from doubloon_tournaments.store import StoredBot

_MAX_SAMPLE_BYTES = 20_000
# These are the hashes of released samples whose code has since changed in more than names and comments.
_EARLIER_SAMPLES = {
    "273a71d1e41e86a277a27de14c889fd6b2ea61fb80261d2c0a832488f6e5b292": "counter",
    "987385520ad32e1f5e2e07198d6eac7a493762cf13c419c71de97be755590f7b": "search",
}


def find_same_code(bots: Sequence[StoredBot], bot_store: Path) -> list[Finding]:
    """Returns a finding for each group of bots with the same code, unless one owner has them all."""
    groups: dict[tuple[str, str], list[StoredBot]] = defaultdict(list)
    for bot in bots:
        if bot.hash:
            sample = sample_name(bot_store, bot.hash)
            groups[(sample, "") if sample else ("", bot.hash)].append(bot)
    findings = []
    for (sample, _), group in groups.items():
        if sample:
            is_finding = not all(_is_organizers_choice(bot, sample) for bot in group)
        else:
            is_finding = any(are_rivals(*pair) for pair in combinations(group, 2))
        if is_finding:
            group.sort(key=lambda bot: bot.house)
            findings.append(Finding("same_code", tuple(bot.name for bot in group), _evidence(group, sample)))
    return findings


def sample_name(bot_store: Path, bot_hash: str) -> str | None:
    """Returns the name of the sample bot that a frozen bot is, apart from names and comments, or None."""
    if bot_hash in _EARLIER_SAMPLES:
        return _EARLIER_SAMPLES[bot_hash]
    folder = frozen_folder(bot_store, bot_hash)
    files = [file for file in folder.rglob("*") if is_source(file.name) and file.is_file()]
    if len(files) != 1 or files[0].suffix.lower() != ".py" or files[0].stat().st_size > _MAX_SAMPLE_BYTES:
        return None
    return _sample_names().get(_without_names(files[0]))


@cache
def _sample_names() -> dict[tuple[str, ...], str]:
    return {_without_names(file): name for game in GAMES for name, file in sample_bots(game).items()}


def _without_names(file: Path) -> tuple[str, ...]:
    return tuple(token.shape + token.literal for token in read_tokens(file))


def _is_organizers_choice(bot: StoredBot, sample: str) -> bool:
    """Returns whether the organizer entered this sample on purpose, as a house bot or by its name."""
    return bot.house or (bot.owner is None and bot.source.strip().casefold() == sample)


def _evidence(group: Sequence[StoredBot], sample: str) -> str:
    names = join_names([f"the house bot {bot.name}" if bot.house else bot.name for bot in group])
    if sample:
        verb = "is" if len(group) == 1 else "are each"
        evidence = f"{names} {verb} the sample bot {sample}, with at most its names and comments changed."
    else:
        evidence = f"{names} have identical files, with the hash {str(group[0].hash)[:12]}."
    if any(bot.params != group[0].params for bot in group):
        evidence += " Their parameters differ."
    return evidence
