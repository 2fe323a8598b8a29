"""Asks a bot for each of one seat's decisions in a recorded game, over the real protocol with no clock."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from doubloon.internal.faults import FaultKind, IllegalMove
from doubloon.v1 import referee_pb2 as pb
from doubloon_common import system
from doubloon_common.errors import BadInput
from doubloon_common.stop import StopToken
from doubloon_rules.playback import Playback, Step
from doubloon_rules.record import Fault
from doubloon_rules.table import Table
from doubloon_server.bot_connection import BotConnection
from doubloon_server.connections import new_connection
from doubloon_server.launcher import LINES, Launcher
from doubloon_server.log import BotLog
from doubloon_server.messages import BotLost
from doubloon_server.play_service import private_endpoint
from doubloon_server.progress import BotPrinted, RunObserver
from doubloon_server.sitting_spec import BotSpec, Sitting
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.config.names import normalized_name
from doubloon_tournaments.launch.bot_store import remove_tree
from doubloon_tournaments.launch.entries import Entry, read_entries
from doubloon_tournaments.launch.source import Source, in_place_program
from doubloon_tournaments.replay.attached import AttachedProgram
from doubloon_tournaments.replay.game_file import RecordedGame
from doubloon_tournaments.replay.transcript import describe_seats, was_asked


@dataclass(frozen=True)
class Decision:
    """A recorded step, the view that the seat had, and the move that the bot chooses now."""

    step: Step
    view: Any
    chosen: Any

    @property
    def differs(self) -> bool:
        """Whether the bot chose another move than the recorded one, or the recorded seat forfeited here."""
        return self.step.fault is not None or self.chosen != self.step.move


class BotFault(Exception):
    """The bot would have forfeited, which ends the rerun. `view` is None before or after the game."""

    def __init__(self, fault: Fault, view: Any = None) -> None:
        super().__init__(fault.message)
        self.fault, self.view = fault, view


def seat_for(game: RecordedGame, bot: str) -> int:
    """Returns the seat whose recorded bot has the same name as the BOT argument, or raises BadInput."""
    [entry] = read_entries([bot], game.record.setup.game)
    name = normalized_name(entry.name)
    seats = [seat for seat, other in enumerate(game.names) if normalized_name(other) == name]
    if len(seats) != 1:
        raise BadInput(
            f"Which seat should {entry.name} take? Add --seat N or NAME. {describe_seats(game.names)}"
        )
    return seats[0]


def rerun_entry(game: RecordedGame, seat: int, bot: str, params: Sequence[str]) -> Entry:
    """Returns the entry for the BOT argument, with the seat's stored parameters overridden by `params`.

    Each of `params` may be prefixed with the bot's name, with the recorded bot's name, or with neither.
    """
    name = game.record.setup.game
    [entry] = read_entries([bot], name)
    if entry.is_human:
        raise BadInput("A human seat can only be used in `doubloon match`. Use --seat to see a seat's game.")
    qualified = [_qualify_param(param, entry.name, game.names[seat]) for param in params]
    [entry] = read_entries([bot], name, qualified)
    return replace(entry, params=game.params.get(seat, {}) | entry.params)


def _qualify_param(param: str, name: str, old_name: str) -> str:
    """Rewrites `KEY=VALUE` or `OLD_NAME.KEY=VALUE` as `NAME.KEY=VALUE`."""
    target, equals, value = param.partition("=")
    owner, _, key = target.rpartition(".")
    if equals and normalized_name(owner) in ("", normalized_name(old_name)):
        return f"{name}.{key}={value}"
    return param


def rerun_decisions(
    game: RecordedGame, seat: int, entry: Entry, observer: RunObserver, limits: Limits | None, output: int = 1
) -> Generator[Decision, None, None]:
    """Yields the bot's decision at each of the seat's moves. Raises BotFault if the bot faults.

    Whatever the bot chooses, the game continues as it was recorded. With `limits`, the bot runs in the
    sandbox. Otherwise it runs in place, shares the terminal, and prints to the file descriptor `output`.
    """
    playback = Playback(game.record)
    table, number = playback.table, 0
    try:
        with _connected_bot(game, entry, observer, limits, output) as connection:
            for step in playback:
                if was_asked(seat, step):
                    number = step.number
                    chosen = table.read_move(_ask(connection, game, table, seat))
                    table.game.copy().apply(chosen)
                    yield Decision(step, table.game.view(seat), chosen)
            number = table.move_number
            _ask(connection, game, table, seat)
    except (BotLost, IllegalMove) as error:
        kind = (error.kind or FaultKind.CRASH) if isinstance(error, BotLost) else FaultKind.ILLEGAL
        view = table.game.view(seat) if number and not table.game.over else None
        raise BotFault(Fault(kind, number, str(error).strip() or "Its stream ended."), view) from None


def _ask(connection: BotConnection, game: RecordedGame, table: Table, seat: int) -> pb.Answer:
    """Sends the seat's current request and returns the answer.

    Late answers to earlier requests are ignored.
    """
    request = table.request(
        seat,
        with_events=not connection.hello.ignores_events,
        game_id=1,
        move_time=game.clocks.move_time,
        time_bank=game.clocks.time_bank,
    )
    wait = connection.send(pb.RefereeMessage(batch=pb.Batch(requests=[request])).SerializeToString())
    fresh: list[pb.Answer] = []
    while not fresh:
        answers = connection.reply(wait, math.inf).answers
        fresh = [one for one in answers if one.game_id != 1 or not 0 < one.sequence < request.sequence]
    answer = fresh[0]
    if (answer.game_id, answer.sequence) != (1, request.sequence):
        found = f"game {answer.game_id}, sequence {answer.sequence}"
        raise BotLost(FaultKind.PROTOCOL, f"It answered {found}, not game 1, sequence {request.sequence}.")
    if answer.HasField("failure"):
        illegal = answer.failure.kind == pb.FAULT_KIND_ILLEGAL
        raise BotLost(FaultKind.ILLEGAL if illegal else FaultKind.EXCEPTION, answer.failure.message)
    return answer


@contextmanager
def _connected_bot(
    game: RecordedGame, entry: Entry, observer: RunObserver, limits: Limits | None, output: int
) -> Iterator[BotConnection]:
    """Starts the bot and yields its connection. The arguments are those of `rerun_decisions`."""
    folder = Path(tempfile.mkdtemp(prefix="doubloon-", dir=system.short_temp_folder()))
    try:
        launcher: Launcher | None
        if entry.is_external:
            launcher = None
        elif limits is None:
            source = entry.source(game.record.setup.game)
            program = in_place_program(source, entry.params, folder / "bots", observer)
            # The line protocol takes the bot's standard streams, so such a bot cannot have the terminal.
            launcher = (
                program if program.protocol == LINES else AttachedProgram(**vars(program), output=output)
            )
        else:
            source = entry.source(game.record.setup.game)
            launcher = _sandboxed(source, entry, folder / "bots", limits, observer)
        spec = BotSpec(entry.name, launcher, clocked=False)
        sitting = Sitting(game.record.setup, game.clocks, (spec,), ())
        log = BotLog([game.id], lambda printed: observer.notify(BotPrinted(entry.name, printed)))
        with private_endpoint(folder, 1) as endpoint:
            connection = new_connection(sitting, spec, endpoint, log, StopToken(), observer)
            finished = False
            try:
                connection.launch()
                connection.handshake()
                yield connection
                finished = True
            finally:
                # The stream is always closed as finished, or the bot would print an error on the terminal.
                connection.close_stream(finished=True)
                connection.wait_for_exit(finished=finished)
    finally:
        remove_tree(folder)


def _sandboxed(source: Source, entry: Entry, folder: Path, limits: Limits, observer: RunObserver) -> Launcher:
    from doubloon_tournaments.launch.frozen import freeze, prepare
    from doubloon_tournaments.launch.sandbox.detection import choose_sandbox

    sandbox = choose_sandbox("required")
    if sandbox.warning:
        observer.warn(sandbox.warning)
    return prepare(folder, freeze(source, folder, limits.size), entry.params, limits, sandbox)
