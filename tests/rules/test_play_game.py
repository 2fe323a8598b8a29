import pytest

from doubloon import skull, skull_king
from doubloon_rules import IllegalMove, play_game
from doubloon_rules.skull_king import Game
from tests.rules.tables import every_setup


class BidsAndPlays(skull_king.Bot):
    def bid(self, view):
        return self.params.get("bid", 0)

    def play(self, view):
        return self.random.choice(view.legal_cards)


class Bluffer(skull.Bot):
    def move(self, view):
        return self.random.choice(view.legal_moves)


@pytest.mark.parametrize("seats", [2, 3, 8])
def test_a_bot_that_knows_only_bid_and_play_plays_every_variant(seats):
    for seed, setup in enumerate(every_setup("skull-king", seats)):
        assert 1 in play_game([BidsAndPlays] * seats, seed=seed, rules=setup.rules).places


def test_a_seed_gives_the_same_game_of_skull_again():
    outcomes = [play_game([Bluffer] * 3, seed=seed) for seed in (1, 1, 2, 3, 4)]
    assert outcomes[0] == outcomes[1]
    assert len(set(outcomes)) > 1
    assert sorted(outcomes[0].places) == [1, 2, 2]


def test_bots_get_the_simulators_cards_for_the_same_seed_and_are_told_the_result():
    hands, results = {}, []

    class Notes(BidsAndPlays):
        def bid(self, view):
            hands[view.seat] = view.hand
            assert (view.move_time, view.time_bank) == (0.1, 5)
            return 0

        def game_over(self, result):
            results.append((result.seat, result.scores, result.places))

    outcome = play_game([Notes] * 3, seed=5, rules={"rounds": [9]})
    assert hands == {seat: Game(3, seed=5, rules={"rounds": [9]}).view(seat).hand for seat in range(3)}
    assert results == [(seat, outcome.scores, outcome.places) for seat in range(3)]


def test_each_seat_gets_its_own_params_and_an_illegal_move_is_raised():
    with pytest.raises(IllegalMove, match="7 is not legal"):
        play_game([BidsAndPlays] * 2, params=[{}, {"bid": 7}])


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ({"bots": [BidsAndPlays, Bluffer]}, "all for the same game"),
        ({"bots": []}, "one bot class for each seat"),
        ({"bots": [Bluffer] * 3, "params": [{}]}, "each of the 3 seats"),
    ],
)
def test_bots_or_params_that_do_not_fit_one_game_are_refused(arguments, advice):
    with pytest.raises(ValueError, match=advice):
        play_game(**arguments)
