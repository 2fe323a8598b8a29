"""The output of `doubloon replay --bot`, which shows where a bot's moves differ from the recorded ones."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from typing import Any

from doubloon_common.formatting import format_count
from doubloon_tournaments.cli.interactive import RemoteBotObserver
from doubloon_tournaments.cli.line_wrapping import print_paragraphs
from doubloon_tournaments.cli.terminal import print_json, print_text
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.presentation.narration import Heading, Narrator, Paragraph, TextTable
from doubloon_tournaments.presentation.registry import PRESENTATIONS
from doubloon_tournaments.replay.game_file import RecordedGame
from doubloon_tournaments.replay.rerun import BotFault, Decision, rerun_decisions, rerun_entry, seat_for


def print_rerun(
    game: RecordedGame,
    seat: int | None,
    bot: str,
    params: Sequence[str],
    limits: Limits | None,
    as_json: bool,
) -> bool:
    """Asks the bot for each of the seat's decisions, and prints those that differ from the record.

    Without `seat`, the bot takes the seat that has its name. With `limits`, it runs in the sandbox. Returns
    whether it finished without a fault.
    """
    seat = seat_for(game, bot) if seat is None else seat
    entry = rerun_entry(game, seat, bot, params)
    setup = game.record.setup
    narrator = PRESENTATIONS[setup.game].narrator(setup.rules, game.names)
    if not as_json:
        title = f"{entry.name} takes seat {seat} ({game.names[seat]}) in game {game.id}"
        print_paragraphs([f"{title} of {game.competition}."])
    decisions: list[Decision] = []
    failure = None
    with RemoteBotObserver([entry], bar=False) as observer:
        rerun = rerun_decisions(game, seat, entry, observer, limits, output=2 if as_json else 1)
        try:
            with closing(rerun):
                for decision in rerun:
                    decisions.append(decision)
                    if decision.differs and not as_json:
                        print_paragraphs(_difference(narrator, decision))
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
        _print_fault(narrator, entry.name, failure)
    else:
        print_text()
        print_paragraphs([_summary(entry.name, len(decisions), differing)])
    return failure is None


def _position(narrator: Narrator, move: int, view: Any) -> list[Paragraph]:
    return [
        Heading(f"Move {move}, round {view.round}"),
        *narrator.describe_position(view),
        narrator.question(view),
    ]


def _difference(narrator: Narrator, decision: Decision) -> list[Paragraph]:
    step = decision.step
    labels = {choice.move: choice.label for choice in narrator.choices(decision.view)}
    recorded = f"a forfeit ({step.fault.kind})" if step.fault else labels[step.move]
    moves = TextTable([("  Recorded:", recorded), ("  Now:", labels[decision.chosen])], "<<")
    return [*_position(narrator, step.number, decision.view), moves]


def _as_json(game: RecordedGame, decision: Decision) -> dict[str, Any]:
    step, move_name = decision.step, game.record.setup.ruleset.move_name
    return {
        "move": step.number,
        "round": decision.view.round,
        "recorded": None if step.fault else move_name(step.move),
        "chosen": move_name(decision.chosen),
    }


def _print_fault(narrator: Narrator, name: str, failure: BotFault) -> None:
    fault = failure.fault
    if failure.view is not None:
        print_paragraphs(_position(narrator, fault.move, failure.view))
    when = "at this move" if failure.view else "after the game" if fault.move else "before its first move"
    print_text(f"\nFault: {name}, {fault.kind}, {when}.")
    for line in fault.message.splitlines():
        print_text(f"    {line}")


def _summary(name: str, decisions: int, differing: Sequence[Decision]) -> str:
    total = format_count(decisions, "decision")
    if not differing:
        return f"No differences: {name} chose as recorded in {'all ' * (decisions > 1)}{total}."
    last = differing[-1].step
    summary = f"{name} differs in {len(differing)} of {total}. The game went on as recorded."
    if last.fault:
        summary += f" The recorded seat forfeited at move {last.number}, so it made no later decisions."
    return summary
