"""The frames of a game of Skull."""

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
from doubloon_tournaments.presentation.frames import FrameBuilder, ScoreCell, who


class SkullFrameBuilder(FrameBuilder):
    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self.table.update(owned=(len(STARTING_CARDS),) * self.seats, goal=SUCCESSES_TO_WIN)

    def settle(self, game: Game) -> None:
        if game.over:
            self._clear_table()
        for seat in range(self.seats):
            view = game.view(seat)
            self.own[seat].update(hand=view.hand, stack=view.my_stack)

    def chosen(self, step: Step) -> None:
        if isinstance(step.move, Place):
            self.say(f"{who(step.seat)} puts a card face down.")
            self.whisper(step.seat, f"It is a {step.move.card}.")

    def happened(self, event: Event) -> None:
        table = self.table
        match event:
            case RoundStarted():
                self.cut()
                self._clear_table()
                table["round"] = event.round
                self.say(f"Round {event.round}. {who(event.starter)} starts.")
            case CardPlaced(seat):
                table["stacked"] = replace_at(table["stacked"], seat, table["stacked"][seat] + 1)
            case BidMade(seat, number):
                table.update(calls=replace_at(table["calls"], seat, number), bid=number, bidder=seat)
                self.say(f"{who(seat)} bids {number}.")
            case Passed(seat):
                table["calls"] = replace_at(table["calls"], seat, "pass")
                self.say(f"{who(seat)} passes.")
            case CardTurned(seat, card):
                self.cut()
                table["turned"] += ((seat, card),)
                stack = "their own stack" if seat == table["bidder"] else f"the stack of {who(seat)}"
                self.say(f"{who(table['bidder'])} turns a card from {stack}: a {card}.")
            case ChallengeEnded():
                self._end_challenge(event)
            case CardLost(seat, left):
                self.cut()
                self._take_back()
                table["owned"] = replace_at(table["owned"], seat, left)
                own_skull = table["turned"][-1][0] == seat
                loss = "chooses a card to give up" if own_skull else "loses a card at random"
                self.say(f"{who(seat)} {loss}, and {f'has {left} left' if left else 'is out'}.")
            case LostCardSeen(seat, card):
                hand = [*self.own[seat]["hand"]]
                hand.remove(card)
                self.own[seat]["hand"] = tuple(hand)
                self.say(f"It was a {card}.")

    def _end_challenge(self, event: ChallengeEnded) -> None:
        table, challenger = self.table, event.seat
        table["scores"] = replace_at(table["scores"], challenger, table["scores"][challenger] + event.success)
        self.say("No skull: the challenge succeeds." if event.success else "The challenge fails.")
        cell = ScoreCell(
            main="won" if event.success else "lost", note=f"bid {table['bid']}", good=event.success
        )
        self.score(replace_at((ScoreCell(main="", note="", good=None),) * self.seats, challenger, cell))

    def _take_back(self) -> None:
        self.table["stacked"] = (0,) * self.seats
        for own in self.own:
            own.update(hand=tuple(sorted(own["hand"] + own["stack"])), stack=())

    def _clear_table(self) -> None:
        self.table.update(stacked=(0,) * self.seats, calls=(None,) * self.seats, turned=())
        self.table.update(bid=0, bidder=None)
