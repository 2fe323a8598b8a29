from collections import Counter
from dataclasses import replace
from itertools import combinations, product
from random import Random

import pytest
from scipy.stats import chisquare

from doubloon.skull_king import Card, Phase, Suit
from doubloon_common.errors import BadInput
from doubloon_rules.skull_king import Game, make_view
from doubloon_rules.skull_king.deck import deck

SWITCHES = ("kraken", "white_whale", "loot", "pirate_abilities")
SCORINGS = ({}, {"scoring": "rascal"}, {"scoring": "rascal", "cannonball": True})
ABILITIES = {"pirate_abilities": True}
BENDT, JUANITA = Card("pirate:bendt"), Card("pirate:juanita")


def positions(game, choose):
    """Yields each position, with the game at the start of its round and the moves made since."""
    start, moves = game.copy(), []
    while not game.over:
        yield game, start, moves
        move = choose(game.legal_moves)
        moves.append((game.turn, game.phase, move))
        game.apply(move)
        if game.round != start.round:
            start, moves = game.copy(), []


def state(game):
    return {name: value for name, value in vars(game).items() if name not in ("_shuffler", "_sheet")}


def check_by_playing_it(sampled, real, seat, start, moves):
    """Reconstructs the sample's deal, replays the round with it, and checks that this gives the sample."""
    view = real.view(seat)
    assert sampled.view(seat) == view
    game = start.copy()
    plays = [play for trick in (*view.past_tricks, view.trick) for play in trick]
    hands = []
    for holder, left in enumerate(sampled._hands):
        hand = [card.undeclared for player, card in plays if player == holder] + list(left)
        if holder == sampled._bendt_seat:
            hand += sampled._discarded
            for card in sampled._drawn:
                hand.remove(card)
        assert len(hand) == view.cards_dealt
        hands.append(tuple(sorted(hand) if holder < view.seats else hand))
    game._hands, game._undealt = tuple(hands), sampled._drawn + sampled._undealt
    assert sorted(sum(hands, game._undealt)) == list(deck(view.rules))

    discards = list(sampled._discarded)
    for mover, phase, move in moves:
        if phase is view.phase and phase in (Phase.BID, Phase.CANNONBALL):
            game.apply(sampled._sealed[mover])
        elif phase is not Phase.DISCARD:
            game.apply(move)
        elif discards:
            game.apply(discards.pop(0))
    assert state(game) == state(sampled)


@pytest.mark.parametrize("seats", range(2, 9))
def test_a_sample_is_a_game_that_could_have_been_played_under_every_variant(seats):
    random = Random(seats)
    for scoring, switches in product(SCORINGS, product((False, True), repeat=len(SWITCHES))):
        rules = {**scoring, **dict(zip(SWITCHES, switches, strict=True))}
        if seats == 2 and rules["loot"]:
            continue
        game = Game(seats, seed=random.getrandbits(32), rules={**rules, "rounds": [1, random.randint(2, 10)]})
        for real, start, moves in positions(game, random.choice):
            if random.random() < (0.05 if real.phase in (Phase.PLAY, Phase.BID) else 0.3):
                seat = random.choice([real.turn, random.randrange(seats)])
                check_by_playing_it(Game.sample(real.view(seat), random), real, seat, start, moves)
        assert Game.sample(game.view(0), random).view(0) == game.view(0)


@pytest.mark.parametrize(
    ("seats", "extra"), [(2, {}), (4, {}), (6, {}), (7, {}), (7, {"kraken": True}), (8, {"loot": True})]
)
def test_samples_hold_after_bendt_and_juanita_in_either_order(seats, extra):
    """Seven seats leave no card undealt, or with the Kraken one."""
    random, orders = Random(seats), Counter()
    while min(orders[BENDT], orders[JUANITA]) < 3:
        game = Game(seats, seed=random.getrandbits(32), rules={**ABILITIES, **extra, "rounds": [10]})
        if not {BENDT, JUANITA} <= set(sum(game._hands[:seats], ())):
            continue
        acted = []
        for real, start, moves in positions(game, random.choice):
            if real._juanita_seat is not None and (real._drawn or not real._undealt):
                acted = acted or [card for _, _, card in moves if card in (BENDT, JUANITA)]
                for seat in {real._juanita_seat, random.randrange(seats)}:
                    check_by_playing_it(Game.sample(real.view(seat), random), real, seat, start, moves)
        orders.update(acted[:1])


def hands_of(seat, view, samples=300):
    random = Random(0)
    return [Game.sample(view, random)._hands[seat] for _ in range(samples)]


def most_of(suit, hands):
    return max(sum(card.suit is suit for card in hand) for hand in hands)


HAND = "purple-1 purple-2 purple-3 purple-4 purple-5 purple-6 purple-7 purple-8"


def test_a_seat_that_did_not_follow_suit_gets_none_of_it():
    view = make_view(HAND, past_tricks=["green-9 yellow-2 escape green-1"])
    assert most_of(Suit.GREEN, hands_of(1, view)) == 0
    assert most_of(Suit.GREEN, hands_of(2, view)) > 2


def test_graybeard_shows_no_voids():
    view = make_view(HAND, seats=2, past_tricks=["green-9 yellow-2 green-1"])
    assert most_of(Suit.GREEN, hands_of(2, view)) > 2


@pytest.mark.parametrize(("lead", "most"), [("black-5", 2), ("green-5", 1)])
def test_bendt_cancels_a_void_for_just_the_cards_that_he_drew(lead, most):
    past = ["green-9 yellow-2 green-2 green-1", "black-1 pirate:bendt black-2 black-3"]
    view = make_view(HAND, past_tricks=past, trick=f"{lead} escape escape", rules=ABILITIES)
    assert view.trick[0].seat == 1
    assert most_of(Suit.GREEN, hands_of(1, view, 1000)) == most


def test_what_juanita_showed_is_in_no_hand():
    view = make_view(HAND, past_tricks=["pirate:juanita green-1 green-2 green-3"], rules=ABILITIES)
    assert len(view.undealt_seen) == 70 - 4 * 9
    assert not {card for hand in hands_of(1, view) for card in hand if card.suit} & set(view.undealt_seen)


def test_sealed_choices_and_the_next_deal_vary():
    random = Random(0)
    bidding = make_view(HAND, seat=2)
    choosing = make_view(HAND, seat=2, phase="cannonball", rules=SCORINGS[2])
    assert len({Game.sample(bidding, random)._sealed for _ in range(100)}) > 10
    assert len({Game.sample(choosing, random)._sealed for _ in range(100)}) == 4
    games = [Game.sample(make_view("pirate", trick="green-1 green-2 green-3"), random) for _ in range(10)]
    for game in games:
        game.apply(Card("pirate"))
    assert len({game.view(0).hand for game in games}) == 10


def test_equal_seeds_give_equal_samples_and_playing_one_leaves_the_next_alone():
    view = make_view(HAND, trick="green-9 yellow-2")
    first = Game.sample(view, Random(5))
    before = state(first)
    while not first.over:
        first.apply(first.legal_moves[0])
    assert state(Game.sample(view, Random(5))) == before


def clashing_voids():
    """Returns a view with six hidden cards for three rivals, who each lack a suit, and the possible hands."""
    past = ["green-9 yellow-1 green-1 green-2", "yellow-9 yellow-2 purple-1 yellow-3"]
    past += ["purple-9 purple-2 purple-3 green-3", "pirate:juanita escape escape escape"]
    view = make_view("black-1 black-2", past_tricks=past, rules=ABILITIES)
    out = {Card(name) for name in ("green-5", "green-6", "yellow-5", "yellow-6", "purple-5", "mermaid")}
    known = Counter([*view.hand, *out, *(play.card for trick in view.past_tricks for play in trick)])
    view = replace(view, undealt_seen=tuple((Counter(deck(view.rules)) - known).elements()))

    lacking = (Suit.GREEN, Suit.YELLOW, Suit.PURPLE)
    possible = [
        hands
        for hands in product(combinations(sorted(out), 2), repeat=3)
        if set(sum(hands, ())) == out
        and all(card.suit is not suit for hand, suit in zip(hands, lacking, strict=True) for card in hand)
    ]
    return view, possible


def test_deals_under_clashing_voids_are_equally_likely():
    (view, possible), random = clashing_voids(), Random(0)
    drawn = Counter(Game.sample(view, random)._hands[1:] for _ in range(2000))
    assert set(drawn) == set(possible)
    assert chisquare(list(drawn.values())).pvalue > 0.001


def test_a_view_that_no_deal_fits_is_refused():
    view = make_view(HAND, past_tricks=["pirate:juanita green-1 green-2 green-3"], rules=ABILITIES)
    with pytest.raises(BadInput, match="No deal agrees"):
        Game.sample(replace(view, undealt_seen=view.hand), Random(0))
