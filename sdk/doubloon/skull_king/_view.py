"""What a seat may know of a game of Skull King."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, TypeAlias

from doubloon.internal.view import BaseView
from doubloon.skull_king._cards import Card, Play

Move: TypeAlias = Card | int
"""What one of a bot's methods returns: a card, a number, or for a cannonball True or False."""


class Phase(StrEnum):
    """The decision that is due. Each but OVER is named after the bot's method that makes it."""

    BID = "bid"
    PLAY = "play"
    CANNONBALL = "cannonball"
    CHOOSE_LEADER = "choose_leader"
    DISCARD = "discard"
    WAGER = "wager"
    ADJUST_BID = "adjust_bid"
    OVER = "over"


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The variants in force. The defaults are the base game."""

    scoring: Literal["classic", "rascal"] = "classic"
    cannonball: bool = False
    kraken: bool = False
    white_whale: bool = False
    loot: bool = False
    pirate_abilities: bool = False
    rounds: tuple[int, ...] = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10)
    """The hand size of each round."""


@dataclass(frozen=True, kw_only=True, eq=False)
class View(BaseView):
    """All that one seat may know. With two seats, Graybeard leads and plays as seat 2, but has no entry
    in the tuples that have one for each seat."""

    rules: Rules
    phase: Phase
    cards_dealt: int
    """How many cards each hand got in this round."""
    hand: tuple[Card, ...]
    """This seat's cards, sorted."""
    legal_moves: tuple[Move, ...]
    """Every legal answer to the decision that is due, sorted."""
    leader: int
    """Who leads the trick in progress, or else the next one."""
    bids: tuple[int, ...]
    """Each seat's bid. Empty while bids are sealed."""
    tricks_taken: tuple[int, ...]
    """How many tricks each seat has taken in this round."""
    trick: tuple[Play, ...]
    """The trick in progress."""
    past_tricks: tuple[tuple[Play, ...], ...]
    """This round's finished tricks, oldest first."""
    cannonballs: tuple[bool, ...]
    """Whether each seat chose a cannonball. Empty while sealed, or without that rule."""
    wagers: tuple[int, ...]
    """Each seat's wager with the Rascal. Empty until he has acted in this round."""
    drawn: tuple[Card, ...]
    """The cards that this seat drew with Bendt in this round."""
    discarded: tuple[Card, ...]
    """The cards that this seat has put out of play with Bendt in this round."""
    undealt_seen: tuple[Card, ...]
    """The undealt cards that Juanita showed this seat in this round."""

    @property
    def legal_cards(self) -> tuple[Card, ...]:
        """The cards that may be played, or discarded for Bendt; empty when no card is asked for.

        A Tigress can be played in two ways, so she is here twice: as Escape and as Pirate.
        """
        moves = self.legal_moves
        return moves if moves and isinstance(moves[0], Card) else ()  # type: ignore[return-value]
