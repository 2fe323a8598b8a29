import pytest

from doubloon_tournaments import BadInput, NotVerified, Results
from tests.commands import doubloon
from tests.tournaments.leagues import query


def test_an_honest_league_is_verified(finished):
    assert "Verified 30 games, and none is missing" in doubloon("verify", finished[1], cwd=finished[1]).out


def test_a_changed_score_exits_with_1_and_is_named(results):
    query(results, "UPDATE seats SET score = score + 10 WHERE game IN (7, 9) AND seat = 1")
    found = doubloon("verify", results, "--json", cwd=results, status=1).json
    assert (found["verified"], found["games"]) == (False, 6)
    assert found["difference"].startswith("Game 7: seat 1 has the score")


@pytest.mark.parametrize(
    ("statements", "message"),
    [
        (
            "UPDATE seats SET place = 3 - place WHERE game = (SELECT max(game) FROM seats WHERE place = 2)",
            "the place",
        ),
        ("UPDATE seats SET wins = 7 WHERE game = 4", "Game 4: seat 0 has the wins"),
        ("UPDATE seats SET contested = 0 WHERE game = 4", "Game 4: seat 0 has the contested"),
        ("UPDATE seats SET tally = x'' WHERE game = 4", "Game 4: seat 0 has the tally"),
        ("UPDATE seats SET bot = 1 WHERE game = 5 AND seat = 0", "Game 5: it seats broken"),
        (
            "UPDATE seats SET fault_move = 1 + fault_move WHERE fault_kind IS NOT NULL",
            "cannot have had its fault",
        ),
        ("UPDATE seats SET fault_kind = NULL", "has the "),
        (
            "DELETE FROM seats WHERE game = 12; DELETE FROM games WHERE id = 12",
            "Game 12 is in the schedule, but",
        ),
        (
            "DELETE FROM seats WHERE game = 30; DELETE FROM games WHERE id = 30",
            "Game 30 is in the schedule, but",
        ),
        ("DELETE FROM seats WHERE game = 12 AND seat = 1", "Game 12: it seats"),
        (
            "INSERT INTO games SELECT 31, deal, 1, NULL, seeds, shuffles, moves FROM games WHERE id = 1",
            "Game 31",
        ),
        (
            "UPDATE games SET shuffles = (SELECT shuffles FROM games WHERE id = 1) WHERE id = 3",
            "Game 3: the shuffle",
        ),
        ("UPDATE games SET seeds = zeroblob(12) WHERE id = 2", "Game 2: its seats' seeds"),
        ("UPDATE games SET deal = 9 WHERE id = 2", "Game 2: it is stored as deal 9"),
        ("UPDATE games SET moves = substr(moves, 1, 20) WHERE id = 8", "Game 8: it is not over"),
        ("UPDATE games SET moves = zeroblob(36) WHERE id = 8", "Game 8: move 1 is not legal"),
        ("UPDATE games SET moves = 'text' WHERE id = 8", "Game 8"),
        ("UPDATE stages SET secret = zeroblob(32)", "does not have the committed hash"),
        ("UPDATE stages SET seed = '1'", "does not come from its seed"),
        ("UPDATE stages SET cut_short = 1", "cut short"),
        ("UPDATE stages SET schedule = replace(schedule, '30', '28')", "The schedule gives"),
        (
            "UPDATE stages SET schedule = replace(schedule, '30', '24')",
            "shorter than the league's games_per_bot",
        ),
        ("UPDATE bots SET failure = 'x', published_elo = NULL WHERE name = 'cheat'", "listed as failed"),
        ("UPDATE bots SET segment = 0 WHERE name = 'cheat'", "cheat plays in segment 1"),
        ("UPDATE stages SET schedule = replace(schedule, 'rotations', 'swaps')", "each seat equally often"),
        ("UPDATE stages SET schedule = replace(schedule, 'true', 'false')", "setting of duplicate"),
        ("UPDATE stages SET schedule = NULL; DELETE FROM seats; DELETE FROM games", "has no schedule"),
        (
            "UPDATE bots SET failure = NULL;"
            "UPDATE stages SET schedule = json_set(schedule, '$.tables', json('[[0,1],[2,3]]'));"
            "UPDATE stages SET schedule = json_set(schedule, '$.games', 40)",
            "never meet",
        ),
        ("UPDATE bots SET hash = 'other' WHERE name = 'cheat'", "the entered bots"),
        ("UPDATE bots SET published_elo = 1501 WHERE name = 'heuristic'", "heuristic was published with"),
        ("INSERT INTO amendments VALUES (1, '', 'disqualify', 3, 'quietly', '{}')", "was published with"),
    ],
)
def test_any_change_to_the_records_is_found(results, statements, message):
    for statement in statements.split(";"):
        query(results, statement)
    with pytest.raises(NotVerified) as raised:
        Results(results).verify()
    assert message in str(raised.value)


@pytest.mark.parametrize(
    "change",
    [
        "stages SET schedule = 'x'",
        "stages SET secret = 'x'",
        "bots SET params = 'x'",
        "event SET setup = '[]'",
    ],
)
def test_records_that_cannot_be_read_are_called_damaged(results, change):
    query(results, f"UPDATE {change}")
    with pytest.raises(BadInput, match="is damaged"):
        Results(results).verify()


def test_a_stand_in_that_made_another_legal_move_is_found(results):
    [(game, move, moves)] = query(
        results,
        "SELECT game, fault_move, moves FROM seats JOIN games ON id = game WHERE fault_kind NOT NULL LIMIT 1",
    )
    # The fault is in a bid, and bids are stored from 128 up.
    other_bid = 128 + (moves[move - 1] == 128)
    query(
        results,
        "UPDATE games SET moves = ? WHERE id = ?",
        moves[: move - 1] + bytes([other_bid]) + moves[move:],
        game,
    )
    with pytest.raises(NotVerified) as raised:
        Results(results).verify()
    assert str(raised.value) == f"Game {game}: move {move} is not the one that the stand-in makes."
