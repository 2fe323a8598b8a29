"""Samples the cards that a seat cannot see: which rivals still own a skull, and where each skull is."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from random import Random

from doubloon.skull import Card, PastRound, Turned, View
from doubloon_common.errors import BadInput

STARTING_CARD_COUNT = 4
Stacks = tuple[tuple[Card, ...], ...]


def sample_cards(view: View, random: Random) -> tuple[Stacks, Stacks]:
    """Returns every seat's hand and every seat's stack, with the rivals' hidden cards drawn at random."""
    hands, stacks = [view.hand] * view.seats, [view.my_stack] * view.seats
    for seat, chance in skull_chances(view).items():
        hands[seat], stacks[seat] = _sample_seat(view, seat, random.random() < chance, random)
    return tuple(hands), tuple(stacks)


def _sample_seat(view: View, seat: int, has_skull: bool, random: Random) -> tuple[tuple[Card, ...], ...]:
    """Returns a random hand and stack for a rival."""
    turned = _turned_from(seat, view.turned)
    hidden = [Card.FLOWER] * (view.cards_owned[seat] - len(turned))
    if has_skull and Card.SKULL not in turned:
        hidden[random.randrange(len(hidden))] = Card.SKULL
    face_down = view.stack_sizes[seat] - len(turned)
    return tuple(sorted(hidden[face_down:])), (*hidden[:face_down], *reversed(turned))


# This is cached because a search samples one view many times.
@lru_cache(maxsize=8)
def skull_chances(view: View) -> dict[int, float]:
    """Returns, for each rival, the probability that it still owns its skull."""
    return {seat: _skull_chance(view, seat) for seat in range(view.seats) if seat != view.seat}


def _skull_chance(view: View, seat: int) -> float:
    """Returns the probability that a seat still owns its skull, if it placed and lost cards at random."""
    losses = [_lost_a_card(past, seat) for past in view.past_rounds]
    # This is below the starting count only in a view from `make_view`, which may omit the early rounds.
    owned = view.cards_owned[seat] + sum(losses)
    chance = owned / STARTING_CARD_COUNT
    for past, lost in zip(view.past_rounds, losses, strict=True):
        chance = _update_chance(chance, owned, seat, past.turned)
        if lost:
            chance *= (owned - 1) / owned
            owned -= 1
    return _update_chance(chance, owned, seat, view.turned)


def _update_chance(chance: float, owned: int, seat: int, turned: Sequence[Turned]) -> float:
    """Updates the probability that a seat owns its skull by Bayes' rule, given one round's turned cards."""
    cards = _turned_from(seat, turned)
    if not cards:
        return chance
    showed_skull = Card.SKULL in cards
    with_skull = chance if showed_skull else chance * (owned - len(cards)) / owned if owned else 0.0
    without_skull = 0.0 if showed_skull else 1 - chance
    if len(cards) > owned or not with_skull + without_skull:
        raise BadInput(f"No game agrees with this view: seat {seat} cannot own the cards that were turned.")
    return with_skull / (with_skull + without_skull)


def _turned_from(seat: int, turned: Sequence[Turned]) -> list[Card]:
    return [card for owner, card in turned if owner == seat]


def _lost_a_card(past: PastRound, seat: int) -> bool:
    return not past.success and past.challenger == seat
