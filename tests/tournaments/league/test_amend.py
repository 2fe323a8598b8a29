import hashlib

import pytest

from doubloon_server.progress import GamesStored, RunObserver
from doubloon_tournaments import NotVerified, Results, run_league
from doubloon_tournaments.league.amend import add_late, disqualify
from doubloon_tournaments.league.plan import read_league_file
from doubloon_tournaments.league.run import start_or_resume_league
from doubloon_tournaments.runner.pool import LocalPool
from tests.commands import doubloon, write, write_bot
from tests.tournaments.leagues import by_bot, everything_played, query, stored_games, write_league


def add(results, word, reason):
    with LocalPool(1, RunObserver()) as pool:
        return by_bot(add_late(results, word, (), None, reason, pool, RunObserver()).as_json())


def test_a_disqualified_bots_pairs_are_dropped_and_no_game_changes(finished, results):
    before = everything_played(results)
    amend = ("amend", results, "--disqualify", "Cheat", "--reason", "Bid 99")
    rows = by_bot(doubloon(*amend, "--json", cwd=results).json)
    assert [rows["cheat"][key] for key in ("status", "reason", "rank", "elo")] == [
        "disqualified",
        "Bid 99",
        None,
        None,
    ]
    assert rows["random"]["head_to_head"] == {
        "heuristic": by_bot(finished[0].json)["random"]["head_to_head"]["heuristic"]
    }
    assert everything_played(results) == before
    for command in "standings", "verify":
        assert "cheat was disqualified. Bid 99" in doubloon(command, results, cwd=results).out
    assert "already disqualified" in doubloon(*amend, cwd=results, status=2).err


def test_a_running_league_stops_starting_a_bot_once_it_is_disqualified(tmp_path):
    results, messages = tmp_path / "r", []

    class Organizer(RunObserver):
        def info(self, text):
            messages.append(text)

        def notify(self, event):
            if isinstance(event, GamesStored) and stored_games(results) == 1:
                disqualify(results, "random", "Copied")

    league = write_league(tmp_path, limits="games_per_sitting = 1", games_per_bot=4)
    with LocalPool(1, RunObserver()) as pool:
        standings = start_or_resume_league(read_league_file(league), results, pool, Organizer())
    row = by_bot(standings.as_json())["random"]
    assert row["faults"] == {"startup": row["games"] - 1}
    assert sum("random is disqualified" in text for text in messages) == 1
    assert Results(results).verify() is None


def test_there_is_no_head_to_head_without_two_rated_bots(results):
    disqualify(results, "cheat", "Bid 99")
    run = doubloon("amend", results, "--disqualify", "random", "--reason", "Copied", cwd=results)
    assert "run `doubloon report` again" in run.err
    assert "no head to head" in doubloon("standings", results, "--head-to-head", cwd=results).out


@pytest.mark.slow
def test_a_fixed_bot_gets_as_many_games_from_a_new_committed_secret(results, tmp_path):
    before = everything_played(results)
    write_bot(tmp_path / "fixed.py")
    run = doubloon(
        "amend", results, "--add", "broken=fixed.py", "--reason", "Our mistake", "--json", cwd=tmp_path
    )
    late = by_bot(run.json)["broken-2"]
    assert (late["status"], late["games"], late["owner"], run.json["games"]) == ("rated", 20, "ann", 50)
    assert set(late["head_to_head"]) == {"heuristic", "random", "cheat"}
    first, second = run.json["commitments"]
    assert first["secret"] != second["secret"]
    assert hashlib.sha256(bytes.fromhex(second["secret"])).hexdigest() in run.err
    assert everything_played(results)[: len(before)] == before
    verified = doubloon("verify", results, cwd=tmp_path).out
    assert "Verified 50 games" in verified
    assert "broken-2 was added. Our mistake" in verified

    again = add(results, f"broken={tmp_path / 'fixed.py'}", "Our mistake")
    assert again == by_bot(run.json)
    query(results, "UPDATE stages SET schedule = json_set(schedule, '$.games', 18) WHERE id = 2")
    with pytest.raises(NotVerified, match=r"^broken-2 has 18 games, and the others had 20\.$"):
        Results(results).verify()


@pytest.mark.slow
def test_a_late_bot_joins_too_few_bots_for_a_table_and_plays_their_frozen_copies(tmp_path):
    bots = dict.fromkeys("ab", '"random"') | {"c": '"greedy"'}
    league = write_league(tmp_path, bots, seats=3, games_per_bot=3)
    results = run_league(league, out=tmp_path / "r", jobs=1).folder
    for name in "ab":
        disqualify(results, name, "Copies")
    for running_copy in results.glob("bots/*/bot/bot.py"):
        running_copy.write_text("raise SystemExit('edited after it was hashed')")
    rows = add(results, "late=heuristic", "Late")
    assert (rows["late"]["games"], set(rows["late"]["head_to_head"]), rows["c"]["faults"]) == (3, {"c"}, {})

    league.write_text(league.read_text().replace('a = "random"\n', ""))
    assert run_league(league, out=results, jobs=1).verify() is None


def test_a_late_bot_that_does_not_start_leaves_the_league_as_it_was(finished, results, tmp_path):
    write(tmp_path / "late.py", "1 / 0")
    run = doubloon("amend", results, "--add", "late.py", "--reason", "Late", cwd=tmp_path, status=1)
    assert "ZeroDivisionError" in run.err
    assert doubloon("standings", results, "--json", cwd=tmp_path).json == finished[0].json


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--disqualify", "chaet", "--reason", "x"], "Did you mean 'cheat'?"),
        (["--disqualify", "cheat", "--reason", " "], "needs a --reason"),
        (["--reason", "x"], "Give either"),
        (["--add", "remote", "--reason", "x"], "only be used in `doubloon match`"),
    ],
)
def test_a_bad_amendment_is_refused(results, arguments, message):
    assert message in doubloon("amend", results, *arguments, cwd=results, status=2).err
