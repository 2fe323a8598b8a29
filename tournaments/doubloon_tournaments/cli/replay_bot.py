"""`doubloon replay --bot`: where a bot's choices differ from a recorded seat's."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from typing import Any

from doubloon_common.formatting import counted
from doubloon_tournaments.cli.interactive import RemoteBotObserver
from doubloon_tournaments.cli.line_wrapping import wrap_paragraphs
from doubloon_tournaments.cli.terminal import print_json, print_text
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.presentation.narration import Heading, Narrator, Paragraph, TextTable
from doubloon_tournaments.presentation.registry import PRESENTATIONS
from doubloon_tournaments.replay.game_file import PastGame
from doubloon_tournaments.replay.rerun import BotFault, Decision, entry_for, rerun_decisions, seat_of


def show_rerun(
    game: PastGame, seat: int | None, bot: str, params: Sequence[str], limits: Limits | None, *, as_json: bool
) -> bool:
    """Returns whether the bot got through without a fault."""
    seat = seat_of(game, bot) if seat is None else seat
    entry = entry_for(game, seat, bot, params)
    setup = game.record.setup
    narrator = PRESENTATIONS[setup.game].narrator(setup.rules, game.names)
    if not as_json:
        _say([f"{entry.name} takes seat {seat} ({game.names[seat]}) in game {game.id} of {game.event}."])
    decisions: list[Decision] = []
    failure = None
    with RemoteBotObserver([entry], bar=False) as observer:
        asked = rerun_decisions(game, seat, entry, observer, limits, output=2 if as_json else 1)
        try:
            with closing(asked):
                for decision in asked:
                    decisions.append(decision)
                    if decision.differs and not as_json:
                        _say(_difference(narrator, decision))
        except BotFault as error:
            failure = error
    differing = [decision for decision in decisions if decision.differs]
    if as_json:
        print_json(
            {
                "bot": entry.name,
                "seat": seat,
                "decisions": len(decisions),
                "differences": [_as_json(game, decision) for decision in differing],
                "fault": failure.fault.as_json() if failure else None,
            }
        )
    elif failure:
        _say_fault(narrator, entry.name, failure)
    else:
        print_text()
        _say([_summary(entry.name, len(decisions), differing)])
    return failure is None


def _say(lines: Sequence[Paragraph]) -> None:
    for text in wrap_paragraphs(lines):
        print_text(text)


def _position(narrator: Narrator, move: int, view: Any) -> list[Paragraph]:
    return [Heading(f"Move {move}, round {view.round}"), *narrator.table(view), narrator.question(view)]


def _difference(narrator: Narrator, decision: Decision) -> list[Paragraph]:
    step = decision.step
    labels = {choice.move: choice.label for choice in narrator.choices(decision.view)}
    recorded = f"a forfeit ({step.fault.kind})" if step.fault else labels[step.move]
    both = TextTable([("  Recorded:", recorded), ("  Now:", labels[decision.chosen])], "<<")
    return [*_position(narrator, step.number, decision.view), both]


def _as_json(game: PastGame, decision: Decision) -> dict[str, Any]:
    step, move_name = decision.step, game.record.setup.ruleset.move_name
    return {
        "move": step.number,
        "round": decision.view.round,
        "recorded": None if step.fault else move_name(step.move),
        "chosen": move_name(decision.chosen),
    }


def _say_fault(narrator: Narrator, name: str, failure: BotFault) -> None:
    fault = failure.fault
    if failure.view is not None:
        _say(_position(narrator, fault.move, failure.view))
    when = "at this move" if failure.view else "after the game" if fault.move else "before its first move"
    print_text(f"\nFault: {name}, {fault.kind}, {when}.")
    for line in fault.message.splitlines():
        print_text(f"    {line}")


def _summary(name: str, decisions: int, differing: Sequence[Decision]) -> str:
    asked = counted(decisions, "decision")
    if not differing:
        return f"No differences: {name} chose as recorded in {'all ' * (decisions > 1)}{asked}."
    last = differing[-1].step
    ending = (
        f"The recorded seat forfeited at move {last.number}, and was asked no more." if last.fault else ""
    )
    return f"{name} differs in {len(differing)} of {asked}. The game went on as recorded. {ending}"
