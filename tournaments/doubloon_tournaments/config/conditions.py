"""The game, seats, rules and limits: what a league or contest sets, and `--like` copies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_rules.registry import GAMES, Setup, game_named
from doubloon_rules.settings import read_rules
from doubloon_tournaments.config.limits import LIMIT_READERS, Limits
from doubloon_tournaments.files.toml import Section, plain_key


@dataclass(frozen=True)
class Conditions:
    game: str
    seats: int | None = None
    """None leaves it to the number of bots."""
    rules: dict[str, Any] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)

    def setup(self, bots: int | None = None) -> Setup:
        return Setup.read(self.game, self.seats or GAMES[self.game].usual_seats(bots), self.rules)

    def at(self, seats: int | None) -> Setup:
        """At a table of this size, if one was asked for."""
        return self.setup() if seats is None else Setup.read(self.game, seats, self.rules)

    def with_rules(self, written: Sequence[str]) -> Conditions:
        """With `KEY=VALUE` words laid over its own."""
        return replace(self, rules=vars(read_rules(GAMES[self.game].game._rules_type, self.rules, written)))


def read_conditions(file: Section) -> Conditions:
    with file.at("game"):
        spelt = file.get("game", str)
        if spelt is None:
            raise BadInput('The game is missing. Add a line such as game = "skull-king", above any [table].')
        game = game_named(spelt)
    seats, rules, written = file.get("seats", int), file.section("rules"), file.section("limits")
    with file.at("seats"):
        base = Setup.read(game, GAMES[game].usual_seats() if seats is None else seats, {})
    try:
        Setup.read(game, base.seats, rules.values)
    except BadInput as error:
        with rules.at(next((key for key in rules.values if _blames(error, key)), "rules")):
            raise
    written.allow(LIMIT_READERS)
    limits = Limits()
    for key, value in written.values.items():
        with written.at(key):
            limits = limits.changed(plain_key(key), value)
    return Conditions(game, seats, {plain_key(key): rule for key, rule in rules.values.items()}, limits)


def _blames(error: BadInput, key: str) -> bool:
    rule = plain_key(key)
    return any(words in str(error) for words in (f"rule {rule}", f"Unknown {rule} ", repr(key)))
