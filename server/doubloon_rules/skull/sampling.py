"""From one seat's view to a whole game: who still owns a skull, and where it lies."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import TYPE_CHECKING

from doubloon.skull import Card, PastRound, Phase, Turned, View
from doubloon_rules.deals import KEY_SIZE, Deal
from doubloon_rules.errors import BadInput
from doubloon_rules.game import put

if TYPE_CHECKING:
    from doubloon_rules.skull.game import Game

FULL_SET = 4


def sample(game_type: type[Game], view: View, random: Random) -> Game:
    game = object.__new__(game_type)
    game._set_out(view.seats, view.rules, Deal(random.randbytes(KEY_SIZE)), None)
    game.round, game.scores, game._starter = view.round, view.scores, view.starter
    game._past_rounds, game._past_stacks = view.past_rounds, ()
    game._calls, game._turned = view.calls, view.turned
    game.winner = view.turn if view.phase is Phase.OVER else None
    game._hands, game._stacks = (view.hand,) * view.seats, (view.my_stack,) * view.seats
    for seat, chance in _skull_chances(view).items():
        hand, stack = _lay_out(view, seat, random.random() < chance, random)
        game._hands, game._stacks = put(game._hands, seat, hand), put(game._stacks, seat, stack)
    game._owned = tuple(
        [tuple(sorted(hand + stack)) for hand, stack in zip(game._hands, game._stacks, strict=True)]
    )
    _ask_again(game, view)
    return game


def _lay_out(view: View, seat: int, has_skull: bool, random: Random) -> tuple[tuple[Card, ...], ...]:
    """A rival's hand and stack."""
    turned = _turned_from(seat, view.turned)
    hidden = [Card.FLOWER] * (view.cards_owned[seat] - len(turned))
    if has_skull and Card.SKULL not in turned:
        hidden[random.randrange(len(hidden))] = Card.SKULL
    face_down = view.stack_sizes[seat] - len(turned)
    return tuple(sorted(hidden[face_down:])), (*hidden[:face_down], *reversed(turned))


def _ask_again(game: Game, view: View) -> None:
    """Has the rules list the legal moves, which depend on the cards of the seat to move."""
    if view.calls:
        game._high = max(view.calls, key=lambda call: call.number)
    if view.phase is Phase.BID:
        game._calls, (game.turn, number) = view.calls[:-1], view.calls[-1]
        game._call(number)
    elif view.phase is Phase.FLIP:
        game._attempt()
    elif view.phase is Phase.DISCARD:
        game._fail(own_skull=True)
    elif view.phase is Phase.OVER:
        game._ask(Phase.OVER, view.turn, ())
    else:
        game._ask_for_card(view.turn)


# A search samples one view many times.
@lru_cache(maxsize=8)
def _skull_chances(view: View) -> dict[int, float]:
    return {seat: _skull_chance(view, seat) for seat in range(view.seats) if seat != view.seat}


def _skull_chance(view: View, seat: int) -> float:
    """The chance that a seat still owns its skull, if every card was laid and lost at random."""
    losses = [_cost_a_card(past, seat) for past in view.past_rounds]
    # Fewer than the full set only in a view made by hand, which may leave out the early rounds.
    owned = view.cards_owned[seat] + sum(losses)
    chance = owned / FULL_SET
    for past, lost in zip(view.past_rounds, losses, strict=True):
        chance = _after_turning(chance, owned, seat, past.turned)
        if lost:
            chance *= (owned - 1) / owned
            owned -= 1
    return _after_turning(chance, owned, seat, view.turned)


def _after_turning(chance: float, owned: int, seat: int, turned: Sequence[Turned]) -> float:
    cards = _turned_from(seat, turned)
    if not cards:
        return chance
    showed_skull = Card.SKULL in cards
    with_skull = chance if showed_skull else chance * (owned - len(cards)) / owned if owned else 0.0
    without = 0.0 if showed_skull else 1 - chance
    if len(cards) > owned or not with_skull + without:
        raise BadInput(f"No game agrees with this view: seat {seat} cannot own the cards that were turned.")
    return with_skull / (with_skull + without)


def _turned_from(seat: int, turned: Sequence[Turned]) -> list[Card]:
    return [card for owner, card in turned if owner == seat]


def _cost_a_card(past: PastRound, seat: int) -> bool:
    return not past.success and past.challenger == seat
