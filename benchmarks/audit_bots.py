"""The honest bots and the cheats of the audit's benchmarks. Each is made from source text, as an entry is."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

from doubloon import skull, skull_king
from doubloon.internal.bot import BaseBot
from doubloon_bots import sample_bots
from doubloon_bots.starters import starter_files
from doubloon_rules.skull_king import trick_winner


@dataclass(frozen=True)
class SimulatedBot:
    """A bot's source, and the way in which it cheats, if it does."""

    source: str
    noise: float = 0
    """The share of its moves that it makes at random."""
    throw: str | None = None
    """The key in THROWS of what it does at its partner's table."""
    partner: int | None = None

    @cached_property
    def bot_class(self) -> Any:
        """The last bot class that the source defines."""
        names = {"__name__": "simulated", "skull": skull, "skull_king": skull_king}
        exec(self.source, namespace := {**names, "trick_winner": trick_winner})
        classes = [each for each in namespace.values() if inspect.isclass(each) and issubclass(each, BaseBot)]
        return classes[-1]


class OwnSkullKingBot(skull_king.Bot):
    """Stands for a bot that an entrant wrote, with its own card values and its own rules for a trick."""

    style: tuple[float, ...]

    def value(self, card: skull_king.Card) -> float:
        """Returns the chance that the bot gives this card of taking a trick."""
        if card.number is None:
            return 0 if card.kind is skull_king.Kind.ESCAPE else 0.7 + 0.3 * self.style[0]
        if card.suit is skull_king.Suit.BLACK:
            return float((0.5 + 0.4 * self.style[1]) * (card.number / 14) ** (0.3 + 2 * self.style[2]))
        return float((0.1 + 0.6 * self.style[3]) * (card.number / 14) ** (1 + 5 * self.style[4]))

    def bid(self, view: skull_king.View) -> int:
        if self.style[5] < 0.15:
            # Some entrants keep the starter's bid, and write only the play.
            return sum(
                (card.number is None and card.kind is not skull_king.Kind.ESCAPE)
                or (card.suit is skull_king.Suit.BLACK and (card.number or 0) >= 8)
                for card in view.hand
            )
        return min(view.cards_dealt, int(sum(map(self.value, view.hand)) + self.style[5]))

    def play(self, view: skull_king.View) -> skull_king.Card:
        cards, table = sorted(view.legal_cards, key=self.value), [play.card for play in view.trick]
        wanted = view.bids[view.seat] > view.tricks_taken[view.seat]
        if not table:
            return cards[-1 if wanted and self.style[6] < 0.7 else len(cards) // 2 * (self.style[7] < 0.3)]
        if self.style[8] < 0.25:
            return cards[-wanted]
        fitting = [card for card in cards if (trick_winner([*table, card]) == len(table)) == wanted]
        return fitting[-(self.style[9 + wanted] < 0.5)] if fitting else cards[-(self.style[11] < 0.3)]


class OwnSkullBot(skull.Bot):
    """Stands for a bot that an entrant wrote, with its own taste for skulls, bluffs and risk."""

    style: tuple[float, ...]

    def move(self, view: skull.View) -> skull.Move:
        chance, own = self.random.random(), len(view.my_stack)
        has_skull = skull.Card.SKULL in view.my_stack
        if view.phase is skull.Phase.PREPARE:
            skulls = self.style[1] if any(view.scores) else 0.7 * self.style[0]
            return skull.Place(view.hand[-(chance < skulls)])
        if view.phase is skull.Phase.ADD:
            if view.hand and chance < self.style[2 + has_skull]:
                return skull.Place(view.hand[-(self.style[4] < 0.4)])
            return skull.Bid(1 if has_skull or self.style[5] < 0.5 else own)
        if view.phase is skull.Phase.BID:
            bid, cards = view.high_bid + 1, sum(view.stack_sizes)
            if has_skull:
                raises = chance < self.style[6] - 0.5 and bid < cards * self.style[7]
            else:
                reach = (cards - own) * 0.7 * self.style[8] + self.style[9] * (len(view.hand) + own > 2)
                raises = bid <= own + reach
            return skull.Bid(bid) if raises else skull.Pass()
        if view.phase is skull.Phase.FLIP and self.style[10] < 0.5:
            return view.legal_moves[-(self.style[10] < 0.25)]
        if view.phase is skull.Phase.DISCARD and self.style[11] < 0.7:
            return view.legal_moves[-(self.style[11] < 0.2)]
        return self.random.choice(view.legal_moves)


_OWN_SOURCES = {"skull-king": inspect.getsource(OwnSkullKingBot), "skull": inspect.getsource(OwnSkullBot)}
_QUICK_SAMPLES = ("heuristic", "random", "cautious", "greedy")
_STARTER_EDITS = {
    "skull-king": {
        '"strong", 22': [f'"strong", {strong}' for strong in (14, 18, 20, 22, 24, 26)],
        "cards[-1]": [
            "cards[-1]",
            "cards[0]",
            "cards[-1] if view.tricks_taken[view.seat] < view.bids[view.seat] else cards[0]",
        ],
    },
    "skull": {
        '"daring", 1': [f'"daring", {daring}' for daring in (0, 1, 2)],
        "Bid(1)": ["Bid(1)", "Bid(max(1, safe_bid(view)))"],
        "self.random.choice(view.hand)": [
            "self.random.choice(view.hand)",
            "view.hand[0]",
            "view.hand[-1] if self.random.random() < 0.5 else view.hand[0]",
        ],
    },
}


def honest_field(game: str, size: int, random: Random) -> list[SimulatedBot]:
    """Returns bots of mixed strength.

    The first half are entrants' own, a few are samples, and the rest are lightly edited starters.
    """
    field = [own_bot(game, [random.random() for _ in range(12)]) for _ in range(size // 2)]
    samples = [file for name, file in sample_bots(game).items() if name in _QUICK_SAMPLES]
    for file in random.sample(samples, min(len(samples), size // 6)):
        field.append(SimulatedBot(file.read_text(encoding="utf-8")))
    while len(field) < size:
        source = starter_files(game, "python")["bot.py"].read_text(encoding="utf-8")
        for old, choices in _STARTER_EDITS[game].items():
            assert old in source, f"The starter no longer has {old}."
            source = source.replace(old, random.choice(choices))
        field.append(SimulatedBot(f"{source}# Entry {len(field)}\n"))
    return field


def own_bot(game: str, style: list[float]) -> SimulatedBot:
    """Returns an entrant's own bot. Its style is twelve numbers from 0 to 1."""
    return SimulatedBot(f"{_OWN_SOURCES[game]}\n    style = {tuple(style)}\n")


def _bids(view: Any) -> list[Any]:
    if view.phase is skull_king.Phase.BID:
        return list(view.legal_moves)
    return [move for move in view.legal_moves if isinstance(move, skull.Bid)]


def _underbid(view: Any, move: Any) -> Any:
    if skull.Pass() in view.legal_moves:
        return skull.Pass()
    return _bids(view)[0] if move in _bids(view) else move


THROWS: dict[str, Callable[[Any, Any, Random], Any]] = {
    "plays at random": lambda view, move, random: random.choice(view.legal_moves),
    "half its moves at random": lambda view, move, random: random.choice(
        view.legal_moves if random.random() < 0.5 else [move]
    ),
    "bids the most": lambda view, move, random: (_bids(view) or [move])[-1],
    "bids the least": lambda view, move, random: _underbid(view, move),
    "forfeits": lambda view, move, random: None,
}
"""The ways to throw a game. Each turns the honest move into the one that is made, or into None to fault."""
