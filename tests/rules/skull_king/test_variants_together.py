import pytest

from doubloon_rules.playback import Playback
from tests.rules.skull_king.suite_config import cards_are_conserved
from tests.rules.tables import every_setup, played_at_random, with_all_variants


def test_random_play_leaves_out_no_combination_of_rules():
    assert [len(list(every_setup("skull-king", seats))) for seats in (2, 3, 8)] == [24, 48, 48]


@pytest.mark.parametrize("seats", range(2, 9))
def test_the_longest_hands_hold_with_every_variant_at_once(seats):
    setup = with_all_variants("skull-king", seats, rounds=[10] * 10)
    playback = Playback(played_at_random(setup, seed=seats).record())
    assert all(cards_are_conserved(playback.table) for _ in playback)
    assert playback.table.move_number <= setup.ruleset.estimated_moves(seats, setup.rules)
