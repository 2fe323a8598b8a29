"""Finds bots whose own code is largely the same, under other names, comments and layout."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set
from functools import cache
from itertools import combinations

from doubloon_bots import sample_bots
from doubloon_common.formatting import join_names
from doubloon_rules.registry import GAMES
from doubloon_tournaments.audit.field import Field
from doubloon_tournaments.audit.findings import Finding
from doubloon_tournaments.audit.fingerprints import Code, read_code
from doubloon_tournaments.audit.same_code import sample_name

MIN_SHARED = 50
"""The fewest shared fingerprints that count, which is about five lines of code."""
MIN_SHARE = 0.5
"""The part of the smaller bot's own code that must be in the other bot."""
_MIN_SHARE_OF_SAMPLE = 0.8
_MAX_PAIRS_DESCRIBED = 3
_MAX_RANGES_LISTED = 4
# Code that more than this many bots have, and more than a third of the field, was probably handed out.
_MAX_HOLDERS = 6


def find_similar_code(field: Field, codes: Mapping[int, Code]) -> list[Finding]:
    """Returns a finding for each group of bots that share code, and for each lightly edited sample.

    `codes` has the code of each bot by its index in the field.
    """
    pairs = _similar_pairs(field, codes)
    groups: dict[int, frozenset[int]] = {}
    for one, other in pairs:
        merged = groups.get(one, frozenset([one])) | groups.get(other, frozenset([other]))
        groups.update(dict.fromkeys(merged, merged))
    findings = []
    for group in dict.fromkeys(groups.values()):
        closest = [pair for pair in pairs if pair[0] in group][:_MAX_PAIRS_DESCRIBED]
        evidence = " ".join(_describe_pair(field, codes, *pair) for pair in closest)
        findings.append(
            Finding("similar_code", tuple(field.bots[bot].name for bot in sorted(group)), evidence)
        )
    return findings + list(_edited_samples(field, codes))


def _similar_pairs(field: Field, codes: Mapping[int, Code]) -> list[tuple[int, int]]:
    """Returns the pairs of bots that share code, closest first. The bot with less code is first in a pair."""
    holders: dict[int, list[int]] = defaultdict(list)
    for bot in sorted(codes, key=lambda bot: len(codes[bot].own)):
        for fingerprint in _original(codes[bot]):
            holders[fingerprint].append(bot)
    shared: Counter[tuple[int, int]] = Counter()
    sizes: Counter[int] = Counter()
    for bots, count in Counter(map(tuple, holders.values())).items():
        if len(bots) <= max(_MAX_HOLDERS, len(codes) / 3):
            sizes.update(dict.fromkeys(bots, count))
            shared.update(dict.fromkeys(combinations(bots, 2), count))
    shares = {
        (one, other): count / min(sizes[one], sizes[other])
        for (one, other), count in shared.items()
        if count >= MIN_SHARED and field.may_be_paired(one, other)
        if field.bots[one].hash != field.bots[other].hash
    }
    return sorted(
        (pair for pair in shares if shares[pair] >= MIN_SHARE), key=lambda pair: (-shares[pair], pair)
    )


def _describe_pair(field: Field, codes: Mapping[int, Code], one: int, other: int) -> str:
    own = _original(codes[one])
    shared = own & codes[other].own.keys()
    first, second = field.bots[one].name, field.bots[other].name
    return (
        f"{len(shared) / len(own):.0%} of {first}'s code, leaving out starters and samples, is also in "
        f"{second}. Compare {first}'s {_place(codes[one], shared)} with {second}'s "
        f"{_place(codes[other], shared)}."
    )


def _original(code: Code) -> set[int]:
    """Returns the fingerprints that are in no starter and no sample. Entrants may build on either."""
    return set(code.own).difference(*(sample.own for _, sample in _samples()))


def _edited_samples(field: Field, codes: Mapping[int, Code]) -> Iterator[Finding]:
    """Yields a finding for each sample that makes up nearly all of some entry, without being that entry."""
    for name, sample in _samples():
        shares = {}
        for bot, code in codes.items():
            shared = len(code.own.keys() & sample.own.keys())
            if shared >= max(MIN_SHARED, _MIN_SHARE_OF_SAMPLE * len(code.own)):
                shares[bot] = shared / len(code.own)
        bots = [field.bots[bot] for bot in shares]
        if any(not bot.house and not sample_name(field.bot_store, str(bot.hash)) for bot in bots):
            parts = join_names([f"{share:.0%} of {field.bots[bot].name}" for bot, share in shares.items()])
            evidence = f"Leaving out the starters, {parts} is the code of the sample bot {name}."
            yield Finding("similar_code", tuple(bot.name for bot in bots), evidence)


@cache
def _samples() -> list[tuple[str, Code]]:
    return [
        (name, read_code({file.name: file})) for game in GAMES for name, file in sample_bots(game).items()
    ]


def _place(code: Code, shared: Set[int]) -> str:
    """Returns the file that has most of the shared fingerprints, with its longest ranges of such lines."""
    places = sorted(code.own[fingerprint] for fingerprint in shared)
    [(file, _)] = Counter(name for name, _ in places).most_common(1)
    ranges: list[list[int]] = []
    for line in (line for name, line in places if name == file):
        # Comments and blank lines leave gaps within a copied passage.
        if ranges and line - ranges[-1][1] <= 6:
            ranges[-1][1] = line
        else:
            ranges.append([line, line])
    longest = sorted(sorted(ranges, key=lambda ends: ends[0] - ends[1])[:_MAX_RANGES_LISTED])
    lines = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in longest)
    return f"{file} (lines {lines})"
