"""The view that a Skull King bot is given for each decision, and the types of its fields."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, TypeAlias

from doubloon.internal.view import BaseView
from doubloon.skull_king._cards import Card, Play

Move: TypeAlias = Card | int
"""The value that a bot's method returns: a card, a number, or True or False for a cannonball."""


class Phase(StrEnum):
    """The decision that is due. Each value except OVER is the name of the `Bot` method that decides it."""

    BID = "bid"
    """The seat bids the number of tricks that it expects to take."""
    PLAY = "play"
    """The seat plays a card to the current trick."""
    CANNONBALL = "cannonball"
    """The seat has seen the bids, and decides whether to fire a cannonball."""
    CHOOSE_LEADER = "choose_leader"
    """The seat took a trick with Rosie, and chooses who leads the next one."""
    DISCARD = "discard"
    """The seat drew cards with Bendt, and chooses a card to discard."""
    WAGER = "wager"
    """The seat took a trick with the Rascal, and chooses how much to stake on its bid."""
    ADJUST_BID = "adjust_bid"
    """The seat took a trick with Harry, and may change its bid by one."""
    OVER = "over"
    """The game has ended. Only the simulator shows this phase."""


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The variants that are in use. The defaults give the base game."""

    scoring: Literal["classic", "rascal"] = "classic"
    """How a round is scored.

    "classic" pays for each trick of an exact bid, and has a penalty for a miss. "rascal" pays for each card
    dealt, pays half for a miss by one, and has no penalty.
    """
    cannonball: bool = False
    """Whether each seat may fire a cannonball once the bids are shown. This needs "rascal" scoring."""
    kraken: bool = False
    """Whether the Kraken is in the deck."""
    white_whale: bool = False
    """Whether the White Whale is in the deck."""
    loot: bool = False
    """Whether the two Loot cards are in the deck. This needs at least three seats."""
    pirate_abilities: bool = False
    """Whether the five Pirates have names, and abilities that are used when they take a trick."""
    rounds: tuple[int, ...] = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10)
    """The hand size of each round. With eight seats the deck can run short: see `View.cards_dealt`."""


@dataclass(frozen=True, kw_only=True, eq=False)
class View(BaseView):
    """Everything that one seat is allowed to know about the current state of a game of Skull King.

    A view is immutable. In a two-seat game, the ghost Graybeard leads and plays as seat 2, but he has no
    entry in the tuples that are indexed by seat.
    """

    rules: Rules
    """The variants that are in use."""
    phase: Phase
    """The decision that is due."""
    cards_dealt: int
    """The number of cards that each seat was dealt in this round. It is not always the round's number."""
    hand: tuple[Card, ...]
    """This seat's cards, sorted."""
    legal_moves: tuple[Move, ...]
    """Every legal answer to the decision that is due, sorted."""
    leader: int
    """The seat that leads the trick in progress, or the next trick if none is in progress."""
    bids: tuple[int, ...]
    """Each seat's bid. The tuple is empty until every seat has bid."""
    tricks_taken: tuple[int, ...]
    """How many tricks each seat has taken in this round."""
    trick: tuple[Play, ...]
    """The cards played so far in the current trick, in order, each with its seat."""
    past_tricks: tuple[tuple[Play, ...], ...]
    """This round's finished tricks, oldest first."""
    cannonballs: tuple[bool, ...]
    """Whether each seat fired a cannonball. It is empty until all have chosen, and without that rule."""
    wagers: tuple[int, ...]
    """Each seat's wager with the Rascal. It is empty until his ability has been used in this round."""
    drawn: tuple[Card, ...]
    """The cards that this seat drew with Bendt in this round."""
    discarded: tuple[Card, ...]
    """The cards that this seat has discarded with Bendt in this round."""
    undealt_seen: tuple[Card, ...]
    """The undealt cards that Juanita showed this seat in this round."""

    @property
    def legal_cards(self) -> tuple[Card, ...]:
        """The cards that may be played, or discarded for Bendt. It is empty when no card is asked for.

        A Tigress can be played in two ways, so she appears twice: as "tigress:escape" and "tigress:pirate".
        """
        moves = self.legal_moves
        return moves if moves and isinstance(moves[0], Card) else ()  # type: ignore[return-value]
