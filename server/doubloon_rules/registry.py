"""The registry of games, and `Setup`: the choice of game, seat count and rules for a table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from doubloon.internal.wire import PROTOCOL_VERSION
from doubloon.v1 import referee_pb2 as pb
from doubloon_common.errors import BadInput, unknown_choice
from doubloon_rules.ruleset import Ruleset
from doubloon_rules.settings import read_rules
from doubloon_rules.skull.ruleset import SkullRuleset
from doubloon_rules.skull_king.ruleset import SkullKingRuleset

RULESETS: dict[tuple[str, int], Ruleset] = {}
"""Every version of every game's rules, by the game's name and the version."""
GAMES: dict[str, Ruleset] = {}
"""The newest rules of each game, which new matches and leagues are played under."""


def register(ruleset: Ruleset) -> None:
    """Adds one version of a game's rules. Register a game's versions from the oldest to the newest."""
    GAMES[ruleset.wire.game] = RULESETS[ruleset.wire.game, ruleset.version] = ruleset
    ruleset.game._ruleset = ruleset


register(SkullKingRuleset())
register(SkullRuleset())


class UnknownRulesVersion(BadInput):
    """A game was played under a version of the rules that this release does not have."""


def game_named(text: str) -> str:
    """Returns the registered name of a game. Raises BadInput if there is no such game.

    Letter case is ignored, and spaces or underscores may replace the hyphen.
    """
    name = "-".join(text.lower().replace("_", " ").split())
    if name not in GAMES:
        raise unknown_choice("game", text, GAMES)
    return name


@dataclass(frozen=True)
class Setup:
    """What a table plays: a game, a seat count, the variants and a version of the rules."""

    game: str
    seats: int
    rules: Any
    rules_version: int

    @classmethod
    def read(
        cls,
        game: str,
        seats: int,
        rules: Mapping[str, object],
        overrides: Iterable[str] = (),
        rules_version: int | None = None,
    ) -> Setup:
        """Checks a game's name, seat count and variants. Raises BadInput if they cannot be played.

        `overrides` are variants as typed on a command line, such as `kraken=true`, and take precedence over
        `rules`. Without `rules_version`, the newest is used. An unknown version is accepted here and refused
        by `ruleset`, so that the standings of games played under it can still be read.
        """
        name = game_named(game)
        version = GAMES[name].version if rules_version is None else rules_version
        ruleset = RULESETS.get((name, version), GAMES[name])
        variants = read_rules(ruleset.rules_type, rules, overrides)
        return cls(name, seats, ruleset.game._checked_rules(seats, variants), version)

    @property
    def ruleset(self) -> Ruleset:
        """The rules of this game and version. Raises UnknownRulesVersion if this release lacks them."""
        if (self.game, self.rules_version) not in RULESETS:
            newest = GAMES[self.game]
            raise UnknownRulesVersion(
                f"This was played under version {self.rules_version} of the {newest.title} rules, and "
                f"this Doubloon has versions up to {newest.version}. Upgrade Doubloon."
            )
        return RULESETS[self.game, self.rules_version]

    def as_dict(self) -> dict[str, Any]:
        """Returns the game, seats and rules as JSON-compatible values, which `read` accepts as arguments."""
        rules = {key: list(rule) if type(rule) is tuple else rule for key, rule in vars(self.rules).items()}
        return {"game": self.game, "seats": self.seats, "rules": rules}

    def welcome(self) -> pb.Welcome:
        """Returns the message that tells a newly connected bot about this setup."""
        wire = self.ruleset.wire
        rules: dict[str, Any] = {wire.field: wire.write_rules(self.rules)}
        return pb.Welcome(protocol_version=PROTOCOL_VERSION, game=self.game, seats=self.seats, **rules)
