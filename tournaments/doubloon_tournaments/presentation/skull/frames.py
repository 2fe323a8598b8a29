"""Builds the replay viewer's frames for Skull."""

from __future__ import annotations

from doubloon.skull import (
    BidMade,
    CardLost,
    CardPlaced,
    CardTurned,
    ChallengeEnded,
    Event,
    LostCardSeen,
    Passed,
    Place,
    RoundStarted,
)
from doubloon_rules.game import replace_at
from doubloon_rules.playback import Step
from doubloon_rules.record import Record
from doubloon_rules.skull.game import STARTING_CARDS, SUCCESSES_TO_WIN, Game
from doubloon_tournaments.presentation.frames import FrameBuilder, ScoreCell, name_of


class SkullFrameBuilder(FrameBuilder):
    """Builds the frames that the `viewer.js` in this folder draws."""

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self.table.update(owned=(len(STARTING_CARDS),) * self.seats, goal=SUCCESSES_TO_WIN)

    def sync_with_game(self, game: Game) -> None:
        if game.over:
            self._clear_table()
        for seat in range(self.seats):
            view = game.view(seat)
            self.own[seat].update(hand=view.hand, stack=view.my_stack)

    def show_move(self, step: Step) -> None:
        if isinstance(step.move, Place):
            self.caption(f"{name_of(step.seat)} puts a card face down.")
            self.private_caption(step.seat, f"It is a {step.move.card}.")

    def show_event(self, event: Event) -> None:
        table = self.table
        match event:
            case RoundStarted():
                self.end_frame()
                self._clear_table()
                table["round"] = event.round
                self.caption(f"Round {event.round}. {name_of(event.starter)} starts.")
            case CardPlaced(seat):
                table["stacked"] = replace_at(table["stacked"], seat, table["stacked"][seat] + 1)
            case BidMade(seat, number):
                table.update(calls=replace_at(table["calls"], seat, number), bid=number, bidder=seat)
                self.caption(f"{name_of(seat)} bids {number}.")
            case Passed(seat):
                table["calls"] = replace_at(table["calls"], seat, "pass")
                self.caption(f"{name_of(seat)} passes.")
            case CardTurned(seat, card):
                self.end_frame()
                table["turned"] += ((seat, card),)
                stack = "their own stack" if seat == table["bidder"] else f"the stack of {name_of(seat)}"
                self.caption(f"{name_of(table['bidder'])} turns a card from {stack}: a {card}.")
            case ChallengeEnded():
                self._end_challenge(event)
            case CardLost(seat, left):
                self.end_frame()
                self._return_stacks_to_hands()
                table["owned"] = replace_at(table["owned"], seat, left)
                own_skull = table["turned"][-1][0] == seat
                loss = "chooses a card to give up" if own_skull else "loses a card at random"
                self.caption(f"{name_of(seat)} {loss}, and {f'has {left} left' if left else 'is out'}.")
            case LostCardSeen(seat, card):
                hand = [*self.own[seat]["hand"]]
                hand.remove(card)
                self.own[seat]["hand"] = tuple(hand)
                self.caption(f"It was a {card}.")

    def _end_challenge(self, event: ChallengeEnded) -> None:
        table, challenger = self.table, event.seat
        table["scores"] = replace_at(table["scores"], challenger, table["scores"][challenger] + event.success)
        self.caption("No skull: the challenge succeeds." if event.success else "The challenge fails.")
        outcome = "won" if event.success else "lost"
        cell = ScoreCell(main=outcome, note=f"bid {table['bid']}", good=event.success)
        blank = ScoreCell(main="", note="", good=None)
        self.add_score_row(cell if seat == challenger else blank for seat in range(self.seats))

    def _return_stacks_to_hands(self) -> None:
        self.table["stacked"] = (0,) * self.seats
        for own in self.own:
            own.update(hand=tuple(sorted(own["hand"] + own["stack"])), stack=())

    def _clear_table(self) -> None:
        self.table.update(stacked=(0,) * self.seats, calls=(None,) * self.seats, turned=())
        self.table.update(bid=0, bidder=None)
