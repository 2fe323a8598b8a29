"""Reads and validates the settings in an organizer's request to open a table."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from google.protobuf.message import Message

from doubloon.v1 import referee_pb2, tables_pb2 as pb
from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_seconds
from doubloon_rules.game import first_deal
from doubloon_rules.registry import GAMES, Setup, game_named
from doubloon_server.clocks import Clocks
from doubloon_server.sitting_spec import BotSpec, ScheduledGame, Sitting

_MIN_SECONDS = {"move_time": 0.001, "time_bank": 0.0, "startup_time": 0.001}


@dataclass(frozen=True)
class TableSettings:
    """A table's game and rules, its time limits, and the seed of its deal if it has one."""

    setup: Setup
    clocks: Clocks
    seed: int | None

    @classmethod
    def read(cls, request: pb.OpenTableRequest, idle_time: float) -> TableSettings:
        """Returns the settings in `request`. Raises BadInput if one is invalid or a clock exceeds
        `idle_time`.
        """
        seed = request.seed if request.HasField("seed") else None
        return cls(_read_setup(request.setup), _read_clocks(request.clocks, idle_time), seed)

    def sitting(self) -> Sitting:
        """Returns a sitting of one game for external bots. Without a seed, each call makes a new deal."""
        seats = self.setup.seats
        scheduled = ScheduledGame(1, first_deal(self.seed).key, tuple(range(seats)))
        specs = tuple(BotSpec(str(seat), None) for seat in range(seats))
        return Sitting(self.setup, self.clocks, specs, (scheduled,), seconds=None)


def _read_setup(message: referee_pb2.Welcome) -> Setup:
    game = game_named(message.game)
    wire = GAMES[game].wire
    if (given := message.WhichOneof("rules")) not in (None, wire.field):
        raise BadInput(f"The game is {game}, but the rules are in setup.{given}. Use setup.{wire.field}.")
    rules = getattr(message, wire.field)
    _check_choices(rules)
    return Setup.read(game, message.seats, vars(wire.read_rules(rules)))


def _check_choices(rules: Message) -> None:
    """Refuses unknown enum values. Protobuf accepts any number, which must not be taken for the default."""
    for field, value in rules.ListFields():
        if field.enum_type is not None and value not in field.enum_type.values_by_number:
            choices = ", ".join(field.enum_type.values_by_name)
            raise BadInput(f"The rule {field.name} cannot be {value}. The choices are: {choices}.")


def _read_clocks(message: pb.Clocks, idle_time: float) -> Clocks:
    clocks = Clocks(**{field.name: value for field, value in message.ListFields()})
    for name, seconds in asdict(clocks).items():
        # The comparison is negated so that NaN is refused too.
        if not seconds >= _MIN_SECONDS[name]:
            raise BadInput(f"clocks.{name} must be at least {_MIN_SECONDS[name]:g} seconds, not {seconds:g}.")
    if max(clocks.move_time + clocks.time_bank, clocks.startup_time) > idle_time:
        raise BadInput(
            f"This referee waits at most {format_seconds(idle_time)} for a bot. Keep startup_time, and "
            "move_time plus time_bank, within that, or start it with a longer --idle-time."
        )
    return clocks
