import re
from collections import Counter
from itertools import permutations, product
from pathlib import Path

import pytest
from scipy.stats import chi2

from doubloon.skull import LostCardSeen
from doubloon_rules.deals import Deal, deal_key, secret_from_seed
from doubloon_rules.game import first_deal
from doubloon_rules.skull_king import Game
from tests.rules import reference_deals
from tests.rules.skull.scripted import events_of, scripted_table

PAGE = (Path(__file__).parents[2] / "docs/reference/deals.md").read_text(encoding="utf-8")
VECTORS = dict(re.findall(r"^\| ([^|]+) \| `(.+)` \|$", PAGE.partition("## Test vectors")[2], re.MULTILINE))


def spaced(values):
    return " ".join(map(str, values))


def vectors(secret, key, shuffle, stand_in, seat_seed, hand):
    first = key(secret(7), 1)
    return {
        "Secret": secret(7).hex(),
        "Key of deal 1": first.hex(),
        "Key of deal 12": key(secret(7), 12).hex(),
        "Round 1, shuffle of 70": spaced(shuffle(first, 1, 70)),
        "Round 10, shuffle of 4": spaced(shuffle(first, 10, 4)),
        "Round 3, hand of seat 1": spaced(hand(first, 3, 3, 1)),
        "Stand-in at moves 1 to 8, with 11 legal moves": spaced(stand_in(first, n, 11) for n in range(1, 9)),
        "Seeds of seats 0 and 1": spaced(seat_seed(first, seat) for seat in range(2)),
    }


def dealt(seats, round_number, seat, **rules):
    game = Game(seats, seed=7, rules=rules)
    while game.round < round_number:
        game.apply(game.legal_moves[0])
    return list(map(str, game.view(seat).hand))


def test_the_referee_gives_the_published_vectors():
    found = vectors(
        secret_from_seed,
        deal_key,
        lambda key, *rest: Deal(key).shuffle(*rest),
        lambda key, *rest: Deal(key).stand_in(*rest),
        lambda key, seat: Deal(key).seat_seed(seat),
        lambda key, round_number, size, seat: dealt(4, round_number, seat),
    )
    assert found == VECTORS


def test_the_published_method_gives_the_published_vectors():
    ref = reference_deals
    assert vectors(ref.secret, ref.key, ref.shuffle, ref.stand_in, ref.seat_seed, ref.hand) == VECTORS


@pytest.mark.parametrize("size", [1, 2, 3, 70, 74, 129, 256])
def test_the_referee_draws_as_the_page_says_also_where_many_bytes_are_skipped(size):
    for seed in range(-5, 45):
        deal, key = first_deal(seed), reference_deals.key(reference_deals.secret(seed), 1)
        assert list(deal.shuffle(3, size)) == reference_deals.shuffle(key, 3, size)
        for move in range(1, 20):
            assert deal.stand_in(move, size) == reference_deals.stand_in(key, move, size)


def test_the_deck_is_ordered_and_dealt_as_documented_in_every_variant():
    key = reference_deals.key(reference_deals.secret(7), 1)
    for switches in product([False, True], repeat=4):
        rules = dict(zip(["loot", "kraken", "white_whale", "pirate_abilities"], switches, strict=True))
        for seat in range(7):
            assert dealt(7, 1, seat, rounds=[10], **rules) == reference_deals.hand(key, 1, 10, seat, **rules)


def test_skulls_lost_card_is_drawn_as_the_page_says():
    for seed in range(30):
        deal = first_deal(seed)
        (lost,) = events_of(scripted_table("F F 1 pass F S 2 @1", seats=2, chance=deal), LostCardSeen)
        assert (
            lost.card == ["flower", "flower", "flower", "skull"][reference_deals.shuffle(deal.key, 2, 4)[0]]
        )


def chi_square(counts, cells):
    expected = counts.total() / len(cells)
    return sum((counts[cell] - expected) ** 2 / expected for cell in cells)


def test_every_order_of_a_small_deck_is_equally_likely():
    counts = Counter(tuple(first_deal(1).shuffle(number, 5)) for number in range(24_000))
    assert 0.001 < chi2.sf(chi_square(counts, list(permutations(range(5)))), 119) < 0.999


def test_every_card_of_the_whole_deck_is_equally_likely_in_every_position():
    counts = Counter(cell for seed in range(7000) for cell in enumerate(first_deal(seed).shuffle(1, 70)))
    # Each shuffle fills every row and column once, which widens the statistic by 70/69.
    statistic = chi_square(counts, list(product(range(70), repeat=2))) * 69 / 70
    assert 0.001 < chi2.sf(statistic, 69 * 69) < 0.999
