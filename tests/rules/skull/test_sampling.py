from collections import Counter
from random import Random

import pytest

from doubloon.skull import Bid, Call, Card, PastRound, Phase, Turned
from doubloon_rules.skull import Game, make_view

FLOWER, SKULL = Card.FLOWER, Card.SKULL


def low_bidding_move(game, random):
    """Returns a random move, but only the lowest bid, so that challenges get as far as the rivals' cards."""
    moves = [move for move in game.legal_moves if not isinstance(move, Bid)]
    return random.choice(moves + [move for move in game.legal_moves if isinstance(move, Bid)][:1])


def sets_that_fit(view, seat):
    """Returns every set of cards that the seat can own, found by trying each card for each loss."""
    sets = {(FLOWER, FLOWER, FLOWER, SKULL)}
    for past in view.past_rounds:
        sets = {cards for cards in sets if holds(cards, seat, past.turned)}
        if past.challenger == seat and not past.success:
            sets = {cards[:index] + cards[index + 1 :] for cards in sets for index in range(len(cards))}
    return {cards for cards in sets if holds(cards, seat, view.turned)}


def holds(cards, seat, turned):
    return Counter(card for owner, card in turned if owner == seat) <= Counter(cards)


def check(sampled, view):
    assert sampled.view(view.seat) == view
    for seat in range(view.seats):
        own = sampled.view(seat)
        assert tuple(sorted(own.hand + own.my_stack)) == sampled._owned[seat]
        assert sampled._owned[seat] in sets_that_fit(view, seat)
        shown = [card for owner, card in view.turned if owner == seat]
        assert list(reversed(own.my_stack))[: len(shown)] == shown


@pytest.mark.parametrize("seats", range(2, 9))
def test_a_sample_agrees_with_all_that_the_seat_has_seen(seats):
    random, phases = Random(seats), set()
    for seed in range(60 // seats):
        game = Game(seats, seed=seed)
        while not game.over:
            if random.random() < (0.3 / seats if game.phase in ("prepare", "add", "bid") else 0.3):
                phases.add(game.phase)
                view = game.view(random.choice([game.turn, random.randrange(seats)]))
                sampled = Game.sample(view, random)
                check(sampled, view)
                assert vars(sampled).keys() | {"_high"} == vars(game).keys() | {"_high"}
                sampled.apply(random.choice(sampled.legal_moves))
            game.apply(low_bidding_move(game, random))
        ended = Game.sample(game.view(0), random)
        check(ended, game.view(0))
        assert ended.winner == game.winner
    assert phases == set(Phase) - {Phase.OVER}


def test_a_sample_with_the_true_cards_plays_on_like_the_true_game():
    random, compared = Random(0), 0
    for seed in range(20):
        game = Game(2, seed=seed)
        while not game.over:
            sampled, move = Game.sample(game.view(game.turn), random), low_bidding_move(game, random)
            sampled._shuffler = game._shuffler
            alike = sampled._stacks == game._stacks and sampled._owned == game._owned
            game.apply(move)
            sampled.apply(move)
            if alike:
                compared += 1
                assert [sampled.view(0), sampled.view(1)] == [game.view(0), game.view(1)]
    assert compared > 100


def past(challenger, *turned, sizes=(1, 1)):
    calls = (Call(challenger, len(turned)), Call(1 - challenger, 0))
    return PastRound(0, sizes, calls, tuple(Turned(*card) for card in turned))


LOST_ONE = past(1, (1, FLOWER), (0, SKULL))


@pytest.mark.parametrize(
    ("past_rounds", "chance"),
    [
        ([], 1),
        ([LOST_ONE], 3 / 4),
        ([LOST_ONE, past(0, (0, FLOWER), (1, SKULL))], 1),
        ([LOST_ONE, past(1, (1, FLOWER), (1, FLOWER), (1, FLOWER), sizes=(3, 3))], 0),
        # A flower is turned from three flowers always, and from a set with the skull two times in three.
        ([LOST_ONE, past(1, (1, FLOWER))], 2 / 3),
    ],
)
def test_past_rounds_tell_who_still_owns_a_skull(past_rounds, chance):
    view, random = make_view(seats=2, past_rounds=past_rounds), Random(0)
    share = sum(SKULL in Game.sample(view, random).view(1).hand for _ in range(1000)) / 1000
    assert share == pytest.approx(chance, abs=0.04 if 0 < chance < 1 else 0)


def test_a_skull_is_in_every_hidden_place_equally_often():
    view = make_view("flower flower", seats=2, calls=[(0, 4)], flipped=[1])
    random = Random(0)
    stacks = Counter(Game.sample(view, random).view(1).my_stack for _ in range(1500))
    assert stacks.keys() == {(FLOWER, FLOWER), (SKULL, FLOWER)}
    assert stacks[SKULL, FLOWER] == pytest.approx(500, abs=60)


def test_the_card_lost_to_a_rivals_skull_varies_between_samples():
    random, kept = Random(0), set()
    view = make_view("flower", seats=2, calls=[(0, 2)])
    for _ in range(200):
        game = Game.sample(view, random)
        game.apply(view.legal_moves[0])
        kept.add(game.view(0).hand)
    assert {hand for hand in kept if len(hand) == 3} == {(FLOWER, FLOWER, FLOWER), (FLOWER, FLOWER, SKULL)}
