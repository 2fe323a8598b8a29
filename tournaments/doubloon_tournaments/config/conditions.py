"""The game, seats, rules and limits that a league or contest sets, and that `--like` copies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_rules.registry import GAMES, Setup, game_named
from doubloon_rules.settings import BadRule, read_rules
from doubloon_tournaments.config.limits import LIMIT_READERS, Limits
from doubloon_tournaments.files.toml import Section, normalized_key


@dataclass(frozen=True)
class Conditions:
    """The conditions that bots play under: the game, the table size, the variants and the limits."""

    game: str
    seats: int | None = None
    """The table size, or None to choose it from the number of bots."""
    rules: dict[str, Any] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)

    def setup(self, bots: int | None = None) -> Setup:
        """Returns the checked Setup. If `seats` is None, it uses the game's usual size for this many bots."""
        return Setup.read(self.game, self.seats or GAMES[self.game].default_seats(bots), self.rules)

    def setup_for_seats(self, seats: int | None) -> Setup:
        """Returns the checked Setup for a table of `seats`, or the same as `setup()` if that is None."""
        return self.setup() if seats is None else Setup.read(self.game, seats, self.rules)

    def with_rules(self, overrides: Sequence[str]) -> Conditions:
        """Returns a copy whose rules are overridden by `KEY=VALUE` texts from the command line."""
        return replace(self, rules=vars(read_rules(GAMES[self.game].rules_type, self.rules, overrides)))


def read_conditions(file: Section) -> Conditions:
    """Reads `game`, `seats`, `[rules]` and `[limits]` from a league file or a contest.toml."""
    with file.at("game"):
        if (name := file.get("game", str)) is None:
            raise BadInput('The game is missing. Add a line such as game = "skull-king", above any [table].')
        game = game_named(name)
    seats, rules, limits_table = file.get("seats", int), file.section("rules"), file.section("limits")
    with file.at("seats"):
        try:
            Setup.read(game, GAMES[game].default_seats() if seats is None else seats, rules.values)
        except BadRule as error:
            raise rules.error(error.rule, error) from None
    limits_table.check_keys(LIMIT_READERS)
    limits = Limits()
    for key, value in limits_table.values.items():
        with limits_table.at(key):
            limits = limits.with_limit(normalized_key(key), value)
    return Conditions(game, seats, {normalized_key(key): rule for key, rule in rules.values.items()}, limits)
