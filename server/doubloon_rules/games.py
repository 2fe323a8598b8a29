"""Where games are registered, and the choice of game, seats and rules that a table is set up with."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from doubloon._wire import PROTOCOL_VERSION
from doubloon.v1 import referee_pb2 as pb
from doubloon_rules.errors import unknown
from doubloon_rules.ruleset import Ruleset
from doubloon_rules.settings import read_rules
from doubloon_rules.skull.ruleset import SkullRuleset
from doubloon_rules.skull_king.ruleset import SkullKingRuleset

GAMES: dict[str, Ruleset] = {ruleset.wire.game: ruleset for ruleset in (SkullKingRuleset(), SkullRuleset())}


def game_named(spelt: str) -> str:
    """A game's proper name, from any letter case and with spaces or underscores for the hyphen."""
    name = "-".join(spelt.lower().replace("_", " ").split())
    if name not in GAMES:
        raise unknown("game", spelt, GAMES)
    return name


@dataclass(frozen=True)
class Setup:
    game: str
    seats: int
    rules: Any

    @classmethod
    def read(cls, game: str, seats: int, rules: Mapping[str, object], words: Iterable[str] = ()) -> Setup:
        """Checks it all. `words` are rules as typed on a command line, which win over `rules`."""
        name = game_named(game)
        kind = GAMES[name].game
        return cls(name, seats, kind._checked_rules(seats, read_rules(kind._rules_type, rules, words)))

    @property
    def ruleset(self) -> Ruleset:
        return GAMES[self.game]

    def as_dict(self) -> dict[str, Any]:
        """As JSON holds it, and as `read` takes it."""
        rules = {
            key: list(rule) if isinstance(rule, tuple) else rule for key, rule in vars(self.rules).items()
        }
        return {"game": self.game, "seats": self.seats, "rules": rules}

    def welcome(self) -> pb.Welcome:
        wire = self.ruleset.wire
        rules: dict[str, Any] = {wire.field: wire.write_rules(self.rules)}
        return pb.Welcome(protocol_version=PROTOCOL_VERSION, game=self.game, seats=self.seats, **rules)
