"""Builds another game of Skull King that looks the same to one seat, using only the events."""

from collections import defaultdict

from doubloon.skull_king import (
    BidsShown,
    CannonballsShown,
    CardDiscarded,
    CardPlayed,
    CardsDrawn,
    Kind,
    Phase,
    RoundStarted,
    TrickEnded,
    UndealtSeen,
)
from doubloon_rules.skull_king.deck import deck

UNDEALT, GRAYBEARD = "undealt", "graybeard"


def redeal(table, turns, viewer, random):
    """Returns other shuffles, and the move to make at each turn so far."""
    rounds = []
    for event in table.events:
        if isinstance(event, RoundStarted):
            rounds.append([])
        rounds[-1].append(event)
    shuffles, moves = {}, []
    for number, events in enumerate(rounds, 1):
        pile = RoundDeck(table.setup, table.record().shuffles[number], events, viewer)
        discards = pile.shuffle_hidden(random)
        shuffles[number] = bytes(pile.order)
        shown = set(map(type, events))
        for turn in turns:
            if turn.round != number:
                continue
            if turn.phase is Phase.DISCARD:
                moves.append(discards.pop(0))
            elif turn.seat != viewer and turn.phase is Phase.BID and BidsShown not in shown:
                moves.append(random.randint(0, events[0].cards_dealt))
            elif turn.seat != viewer and turn.phase is Phase.CANNONBALL and CannonballsShown not in shown:
                moves.append(random.choice([False, True]))
            else:
                moves.append(turn.move)
    return shuffles, moves


class RoundDeck:
    """One round's shuffled deck, and what the viewer has learnt about each position in it."""

    def __init__(self, setup, order, events, viewer):
        self.deck, self.order, self.viewer = deck(setup.rules), list(order), viewer
        hands = [0, 1, GRAYBEARD] if setup.seats == 2 else range(setup.seats)
        self.holders = [hand for hand in hands for _ in range(events[0].cards_dealt)]
        self.holders += [UNDEALT] * (len(order) - len(self.holders))
        self.played, self.discarded, self.seen_by_juanita = [], [], set()
        self.drawn, self.played_before_draw = [], set()
        self.lacks = defaultdict(set)
        trick = []
        for event in events:
            if isinstance(event, CardPlayed):
                holder = hands[event.seat]
                self.played.append(self.find(holder, event.card.undeclared))
                trick.append(event.card)
                lead = next((card for card in trick if card.kind not in (Kind.ESCAPE, Kind.LOOT)), event.card)
                if holder != GRAYBEARD and lead.suit and event.card.suit not in (None, lead.suit):
                    self.lacks[holder].add(lead.suit)
            elif isinstance(event, TrickEnded):
                trick = []
            elif isinstance(event, CardsDrawn):
                self.drawn, self.played_before_draw = self.held_by(UNDEALT)[:2], set(self.played)
                for position in self.drawn:
                    self.holders[position] = event.seat
            elif isinstance(event, CardDiscarded):
                self.discarded.append(self.find(event.seat, event.card))
            elif isinstance(event, UndealtSeen) and event.seat == viewer:
                self.seen_by_juanita = set(self.held_by(UNDEALT))

    def card(self, position):
        return self.deck[self.order[position]]

    def held_by(self, holder):
        return [position for position, held in enumerate(self.holders) if held == holder]

    def find(self, holder, card):
        gone = self.played + self.discarded
        return next(at for at in self.held_by(holder) if at not in gone and self.card(at) is card)

    def shuffle_hidden(self, random):
        """Swaps hidden cards at random. Returns the cards that are now Bendt's discards."""
        hidden = [at for at, held in enumerate(self.holders) if held != self.viewer and at not in self.played]
        for position in hidden:
            self.swap(position, random.choice(hidden))
        discards = [self.card(position) for position in self.discarded]
        # Even of a card that Bendt's seat went on to play, nobody else knows whether it was dealt or drawn.
        for position in self.drawn:
            if self.holders[position] != self.viewer:
                kept = set(self.held_by(self.holders[position])) - self.played_before_draw
                self.swap(position, random.choice(sorted(kept)))
        return discards

    def swap(self, one, other):
        if (
            (one in self.seen_by_juanita) == (other in self.seen_by_juanita)
            and self.card(one).suit not in self.lacks[self.holders[other]]
            and self.card(other).suit not in self.lacks[self.holders[one]]
        ):
            self.order[one], self.order[other] = self.order[other], self.order[one]
