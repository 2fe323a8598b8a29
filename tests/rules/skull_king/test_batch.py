from collections import Counter
from dataclasses import replace
from itertools import permutations
from random import Random

import numpy as np
import pytest
from scipy.stats import chi2_contingency, chisquare

from doubloon.skull_king import Card, Phase, Suit
from doubloon_rules.skull_king import Game, batch as module, make_view
from doubloon_rules.skull_king.batch import ACTIONS, CARDS, Batch, action_of, encode, features, move_of
from doubloon_rules.skull_king.batch.random_hands import RandomHands
from doubloon_rules.skull_king.batch.rules import UNDECIDED, UNDECLARED, judge_tricks
from doubloon_rules.skull_king.tricks import judge_trick
from tests.rules.skull_king.test_sampling import (
    ABILITIES,
    BENDT,
    HAND,
    JUANITA,
    check_by_playing_it,
    clashing_voids,
    positions,
)
from tests.rules.test_batch import play_side_by_side


def test_every_order_of_each_kind_of_card_is_judged_as_in_a_game():
    names = "green-3 green-14 yellow-14 black-2 black-14 escape loot mermaid mermaid pirate tigress:pirate"
    cards = [Card(name) for name in f"{names} tigress:escape skull-king kraken white-whale".split()]
    tricks = list(permutations(cards, 3)) + Random(0).sample(list(permutations(cards, 4)), 2000)
    for size in 3, 4:
        sized = [trick for trick in tricks if len(trick) == size]
        results = judge_tricks(np.array([[card._code - 1 for card in trick] for trick in sized]))
        for trick, position, destroyed, bonus in zip(sized, *results, strict=True):
            expected = judge_trick(trick)
            assert (position, destroyed) == (expected.next_leader, expected.winner is None), trick
            assert destroyed or bonus == expected.bonus, trick


@pytest.mark.slow
@pytest.mark.parametrize(("seats", "extra"), [(2, {}), (4, {}), (7, {}), (7, {"kraken": True}), (8, {})])
def test_samples_could_have_been_played_after_bendt_and_juanita_in_either_order(seats, extra):
    random, rng, orders = Random(seats), np.random.default_rng(seats), set()
    while len(orders) < 2:
        game = Game(seats, seed=random.getrandbits(32), rules={**ABILITIES, **extra, "rounds": [10]})
        if not {BENDT, JUANITA} <= set(sum(game._hands[:seats], ())):
            continue
        for real, start, moves in positions(game, random.choice):
            both = real._juanita_seat is not None and (real._drawn or not real._undealt)
            if real.phase not in (Phase.PLAY, Phase.BID) or (both and random.random() < 0.15):
                seat = random.choice([real.turn, real._juanita_seat or 0, random.randrange(seats)])
                batch = Batch.sample(real.view(seat), 4, rng)
                for row in range(4):
                    check_by_playing_it(batch.game(row), real, seat, start, moves)
                play_side_by_side(module, batch, rng, steps=4)
                if both:
                    orders.add(next(card for _, _, card in moves if card in (BENDT, JUANITA)))


@pytest.mark.parametrize("seats", range(3, 9))
def test_the_quicker_loop_of_random_play_outs_ends_as_a_game_does_after_the_same_moves(seats):
    """`Batch.game` replays the moves in a `Game`, which refuses an illegal one."""
    variants = {"kraken": True, "white_whale": True, "loot": True, "scoring": "rascal", "cannonball": True}
    for rules in {"rounds": [10, 1, 8]}, {"rounds": [3, 10], **variants}:
        batch = Batch(12, seats, seed=seats, rules=rules)
        batch.play_out(np.random.default_rng(seats), "game")
        games = [batch.game(row) for row in range(len(batch))]
        assert all(game.over for game in games)
        assert batch.scores.tolist() == [list(game.scores) for game in games]
        assert np.array_equal(batch.observe(), [encode(game.view(0)) for game in games])


@pytest.mark.parametrize(
    ("suit", "moves"),
    [(0, "green-3 green-9"), (1, "green-3 green-9 black-2"), (UNDECIDED, "green-3 green-9 black-2")],
)
def test_random_hands_make_each_legal_move_equally_often_and_give_each_card_once(suit, moves):
    hand = sorted(map(Card, ["green-3", "green-9", "black-2", *["escape"] * 3, "pirate", "tigress"]))
    hands = RandomHands(np.tile([hand.count(card) for card in CARDS], (3000, 1, 1)))
    rng, seats = np.random.default_rng(0), np.zeros(3000, int)
    played = np.array([hands.play(seats, np.full(3000, suit), rng) for _ in hand])
    first = Counter(CARDS[card].name for card in played[0])
    assert set(first) == {*moves.split(), "escape", "pirate", "tigress:escape", "tigress:pirate"}
    assert chisquare(list(first.values())).pvalue > 0.001
    assert ([CARDS.index(card) for card in hand] == np.sort(UNDECLARED[played], axis=0).T).all()


def cards_in_suit(batch, seat, suit):
    return batch.hands[:, seat, [card.suit is suit for card in CARDS]].sum(axis=1)


def test_a_seat_that_did_not_follow_suit_gets_none_of_it():
    view = make_view(HAND, past_tricks=["green-9 yellow-2 escape green-1"])
    batch = Batch.sample(view, 300, np.random.default_rng(0))
    assert cards_in_suit(batch, 1, Suit.GREEN).max() == 0
    assert cards_in_suit(batch, 2, Suit.GREEN).max() > 2


@pytest.mark.parametrize(
    ("past", "trick"),
    [
        (
            ["green-9 yellow-2 green-2 green-1", "black-1 pirate:bendt black-2 black-3"],
            "black-5 escape escape",
        ),
        (["yellow-9 yellow-2 black-4 purple-9", "black-5 purple-10 black-1 yellow-3"], "mermaid escape"),
    ],
)
def test_a_rival_s_suits_are_distributed_as_game_samples_them(past, trick):
    view, random = make_view(HAND, past_tricks=past, trick=trick, rules=ABILITIES), Random(0)
    batch = Batch.sample(view, 600, np.random.default_rng(0))
    hands = [Game.sample(view, random).view(1).hand for _ in range(600)]
    counts = cards_in_suit(batch, 1, Suit.GREEN), [sum(c.suit is Suit.GREEN for c in hand) for hand in hands]
    table = np.array([np.bincount(np.minimum(each, 3), minlength=4) for each in counts])
    assert chi2_contingency(table[:, table.any(axis=0)]).pvalue > 0.001


def test_deals_under_clashing_voids_are_equally_likely():
    view, possible = clashing_voids()
    batch = Batch.sample(view, 2000, np.random.default_rng(0))
    drawn = Counter(
        tuple(tuple(CARDS[index] for index in hand.nonzero()[0]) for hand in hands[1:])
        for hands in batch.hands
    )
    assert set(drawn) == set(possible)
    assert chisquare(list(drawn.values())).pvalue > 0.001


def test_a_view_that_no_deal_fits_is_refused():
    view = make_view(HAND, past_tricks=["pirate:juanita green-1 green-2 green-3"], rules=ABILITIES)
    with pytest.raises(ValueError, match="No deal agrees"):
        Batch.sample(replace(view, undealt_seen=view.hand), 5, np.random.default_rng(0))


def test_sealed_bids_vary_and_are_not_observed():
    batch = Batch.sample(make_view(HAND, seat=2), 100, np.random.default_rng(0))
    assert len(np.unique(batch.bids[:, :2], axis=0)) > 10 and len(np.unique(batch.observe(), axis=0)) == 1


def test_version_1_of_the_encoding_is_as_documented():
    """Trained models depend on these positions, so they never change."""
    past = ["green-9 green-3 green-4 yellow-2"]
    view = make_view("green-2 tigress", seat=2, past_tricks=past, trick="escape black-14", bids=[1, 0, 2, 3])
    view = replace(view, scores=(40, -15, 20, 20))
    row = encode(view)
    found = {
        name: {at: value for at, value in enumerate(row[where]) if value}
        for name, where in features(4).items()
    }
    assert list(found.items()) == [
        ("phase", {1: 1}),
        ("rules", {}),
        ("round", {0: 3}),
        ("rounds_left", {0: 7}),
        ("cards_dealt", {0: 3}),
        ("tricks_left", {0: 2}),
        ("hand", {1: 1, 65: 1}),
        ("played", {2: 1, 3: 1, 8: 1, 15: 1, 55: 1, 56: 1}),
        ("discarded", {}),
        ("undealt_seen", {}),
        ("trick", {2 * 71 + 56: 1, 3 * 71 + 55: 1}),
        ("suit_to_follow", {3: 1}),
        ("not_followed", {4: 1}),
        ("leader", {2: 1}),
        ("bids", {0: 2, 1: 3, 2: 1}),
        ("tricks_taken", {2: 1}),
        ("cannonballs", {}),
        ("wagers", {}),
        ("lead", {2: -2, 3: 3}),
    ]
    assert (row.dtype, len(row)) == (np.int8, 630)
    assert [where.start for where in ACTIONS.values()] == [0, 71, 82, 84, 92, 95]
    assert action_of(view, Card("tigress:pirate")) == 67 and move_of(view, np.int64(1)) is Card("green-2")
