"""What a table is opened on: the game, the clocks and the deal, read from an organizer's request."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from google.protobuf.message import Message

from doubloon.v1 import referee_pb2, tables_pb2 as pb
from doubloon_common.errors import BadInput
from doubloon_common.formatting import show_seconds
from doubloon_rules.game import first_deal
from doubloon_rules.registry import GAMES, Setup, game_named
from doubloon_server.clocks import Clocks
from doubloon_server.sitting_spec import BotSpec, ScheduledGame, Sitting

_SHORTEST = {"move_time": 0.001, "time_bank": 0.0, "startup_time": 0.001}


@dataclass(frozen=True)
class TableSettings:
    setup: Setup
    clocks: Clocks
    seed: int | None

    @classmethod
    def read(cls, request: pb.OpenTableRequest, idle_time: float) -> TableSettings:
        """Raises BadInput."""
        seed = request.seed if request.HasField("seed") else None
        return cls(_read_setup(request.setup), _read_clocks(request.clocks, idle_time), seed)

    def sitting(self) -> Sitting:
        """One game for remote bots. Without a seed, each call deals afresh."""
        seats = self.setup.seats
        fixture = ScheduledGame(1, first_deal(self.seed).key, tuple(range(seats)))
        specs = tuple(BotSpec(str(seat), None) for seat in range(seats))
        return Sitting(self.setup, self.clocks, specs, (fixture,), seconds=None)


def _read_setup(message: referee_pb2.Welcome) -> Setup:
    game = game_named(message.game)
    wire = GAMES[game].wire
    if (given := message.WhichOneof("rules")) not in (None, wire.field):
        raise BadInput(f"The game is {game}, but the rules are in setup.{given}. Use setup.{wire.field}.")
    rules = getattr(message, wire.field)
    _check_choices(rules)
    return Setup.read(game, message.seats, vars(wire.read_rules(rules)))


def _check_choices(rules: Message) -> None:
    """Protobuf lets any number through as an enum, and it must not pass for the default."""
    for field, value in rules.ListFields():
        if field.enum_type is not None and value not in field.enum_type.values_by_number:
            choices = ", ".join(field.enum_type.values_by_name)
            raise BadInput(f"The rule {field.name} cannot be {value}. The choices are: {choices}.")


def _read_clocks(message: pb.Clocks, idle_time: float) -> Clocks:
    clocks = Clocks(**{field.name: value for field, value in message.ListFields()})
    for name, seconds in asdict(clocks).items():
        # Written so that NaN fails.
        if not seconds >= _SHORTEST[name]:
            raise BadInput(f"clocks.{name} must be at least {_SHORTEST[name]:g} seconds, not {seconds:g}.")
    if max(clocks.move_time + clocks.time_bank, clocks.startup_time) > idle_time:
        raise BadInput(
            f"This referee waits at most {show_seconds(idle_time)} for a bot. Keep startup_time, and "
            "move_time plus time_bank, within that, or start it with a longer --idle-time."
        )
    return clocks
