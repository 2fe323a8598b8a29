"""Puts one seat's recorded decisions to a bot, over the real protocol and with no clock."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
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
from doubloon_server.launcher import Launcher
from doubloon_server.log import BotLog, LogEntry
from doubloon_server.messages import BotLost
from doubloon_server.play_service import private_endpoint
from doubloon_server.progress import BotPrinted, RunObserver
from doubloon_server.sitting_spec import BotSpec, Sitting
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.config.names import normalized_name
from doubloon_tournaments.launch.bot_store import remove_tree
from doubloon_tournaments.launch.entries import Entry, read_entries
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.source import Source, in_place
from doubloon_tournaments.replay.attached import AttachedProgram
from doubloon_tournaments.replay.game_file import PastGame
from doubloon_tournaments.replay.transcript import asked_of, seating


@dataclass(frozen=True)
class Decision:
    step: Step
    view: Any
    chosen: Any

    @property
    def differs(self) -> bool:
        return self.step.fault is not None or self.chosen != self.step.move


class BotFault(Exception):
    """The bot would have forfeited here, so it is asked no more."""

    def __init__(self, fault: Fault, view: Any = None) -> None:
        super().__init__(fault.message)
        self.fault, self.view = fault, view


def seat_of(game: PastGame, word: str) -> int:
    """The seat of the bot that has this BOT's name."""
    [entry] = read_entries([word], game.record.setup.game)
    seats = [
        seat for seat, name in enumerate(game.names) if normalized_name(name) == normalized_name(entry.name)
    ]
    if len(seats) != 1:
        raise BadInput(
            f"Which seat should {entry.name} take? Add --seat and a number or name. {seating(game.names)}"
        )
    return seats[0]


def entry_for(game: PastGame, seat: int, word: str, params: Sequence[str]) -> Entry:
    """With the seat's stored parameters. `params` may name the bot, the seat's old bot, or neither."""
    name = game.record.setup.game
    [entry] = read_entries([word], name)
    if entry.is_human:
        raise BadInput("A human seat can only be used in `doubloon match`. Use --seat to see a seat's game.")
    [entry] = read_entries([word], name, [_for_bot(param, entry.name, game.names[seat]) for param in params])
    return replace(entry, params=game.params.get(seat, {}) | entry.params)


def _for_bot(param: str, name: str, old_name: str) -> str:
    target, equals, value = param.partition("=")
    owner, _, key = target.rpartition(".")
    return (
        f"{name}.{key}={value}"
        if equals and normalized_name(owner) in ("", normalized_name(old_name))
        else param
    )


def rerun_decisions(
    game: PastGame, seat: int, entry: Entry, observer: RunObserver, limits: Limits | None, output: int = 1
) -> Generator[Decision, None, None]:
    """Whatever the bot chooses, the game goes on as it was recorded. Raises BotFault.

    With `limits` the bot runs in the sandbox. Without, it runs in place, has the terminal, and prints to
    the descriptor `output`.
    """
    playback = Playback(game.record)
    table, number = playback.table, 0

    def launcher(bot_store: Path) -> Launcher | None:
        if entry.is_external:
            return None
        source = entry.source(game.record.setup.game)
        if limits is None:
            return _attached(source, entry, bot_store, output)
        return _sandboxed(source, entry, bot_store, limits, observer)

    try:
        with _seated(game, entry.name, launcher, observer) as connection:
            for step in playback:
                if asked_of(seat, step):
                    number = step.number
                    chosen = table.read(_ask(connection, game, table, seat))
                    table.game.copy().apply(chosen)
                    yield Decision(step, table.game.view(seat), chosen)
            number = table.move_number
            _ask(connection, game, table, seat)
    except (BotLost, IllegalMove) as error:
        kind = (error.kind or FaultKind.CRASH) if isinstance(error, BotLost) else FaultKind.ILLEGAL
        view = table.game.view(seat) if number and not table.game.over else None
        raise BotFault(Fault(kind, number, str(error).strip() or "Its stream ended."), view) from None


def _ask(connection: BotConnection, game: PastGame, table: Table, seat: int) -> pb.Answer:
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
        fresh = [old for old in answers if old.game_id != 1 or not 0 < old.sequence < request.sequence]
    answer = fresh[0]
    if (answer.game_id, answer.sequence) != (1, request.sequence):
        found = f"game {answer.game_id}, sequence {answer.sequence}"
        raise BotLost(
            FaultKind.PROTOCOL, f"It answered {found}; due was game 1, sequence {request.sequence}."
        )
    if answer.HasField("failure"):
        illegal = answer.failure.kind == pb.FAULT_KIND_ILLEGAL
        raise BotLost(FaultKind.ILLEGAL if illegal else FaultKind.EXCEPTION, answer.failure.message)
    return answer


@contextmanager
def _seated(
    game: PastGame, name: str, launcher: Callable[[Path], Launcher | None], observer: RunObserver
) -> Iterator[BotConnection]:
    folder = Path(tempfile.mkdtemp(prefix="doubloon-", dir=system.socket_home()))
    try:
        spec = BotSpec(name, launcher(folder / "bots"), clocked=False)
        sitting = Sitting(game.record.setup, game.clocks, (spec,), ())

        def show(printed: LogEntry) -> None:
            observer.notify(BotPrinted(name, printed))

        with private_endpoint(folder, 1) as endpoint:
            connection = BotConnection(
                sitting, spec, endpoint, BotLog([game.id], show), StopToken(), observer
            )
            finished = False
            try:
                connection.launch()
                connection.handshake()
                yield connection
                finished = True
            finally:
                # Always as if all were well, or the bot would complain on the terminal.
                connection.close_stream(finished=True)
                connection.wait_for_exit(finished=finished)
    finally:
        remove_tree(folder)


def _attached(source: Source, entry: Entry, bot_store: Path, output: int) -> Launcher:
    try:
        return AttachedProgram(**vars(in_place(source, entry.params, bot_store)), output=output)
    except BotRefused as refusal:
        raise BadInput(str(refusal)) from None


def _sandboxed(
    source: Source, entry: Entry, bot_store: Path, limits: Limits, observer: RunObserver
) -> Launcher:
    from doubloon_tournaments.launch.frozen import freeze, prepare
    from doubloon_tournaments.launch.sandbox.detection import choose_sandbox

    sandbox = choose_sandbox("required")
    if sandbox.warning:
        observer.warn(sandbox.warning)
    return prepare(bot_store, freeze(source, bot_store, limits.size), entry.params, limits, sandbox)
