"""The amendments that play games again."""

import json
import re
import shutil

import pytest

from doubloon_common.stop import Stopped
from doubloon_server.progress import GamesStored, RunObserver
from doubloon_tournaments import BadInput, NotVerified, Results, run_league
from doubloon_tournaments.league.amend import disqualify
from doubloon_tournaments.league.plan import read_league_file
from doubloon_tournaments.league.replays import preview_replay, replay
from doubloon_tournaments.league.run import start_or_resume_league
from doubloon_tournaments.runner.pool import LocalPool
from tests.commands import doubloon, write_bot
from tests.tournaments import staged_leagues
from tests.tournaments.leagues import by_bot, everything_played, query, write_league


def amend(results, action, argument, observer=None):
    with LocalPool(1, RunObserver()) as pool:
        return replay(results, action, argument, "Bad memory", pool, observer or RunObserver()).as_json()


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    """The results of a league in which one bot crashed in its first game, and the same after the replay."""
    folder = tmp_path_factory.mktemp("replays")
    once = repr(str(folder / "crashed"))
    write_bot(folder / "unlucky.py", bid=f"if not os.path.exists({once}): os.mkdir({once}); os._exit(1)")
    file = write_league(folder, {"unlucky": '"unlucky.py"', "random": '"random"'}, games_per_bot=4)
    before = run_league(file, out=folder / "before", jobs=1, seed=1).folder
    after = shutil.copytree(before, folder / "after")
    amend(after, "replay-faults", "crash")
    return before, after


@pytest.fixture
def amended(league, tmp_path):
    return shutil.copytree(league[1], tmp_path / "amended")


def test_the_new_result_counts_and_the_first_stays_beside_it(league):
    before, after = map(Results, league)
    (old, *old_rest), (new, *new_rest) = before.games(), after.games()
    assert new_rest == old_rest
    assert new["replaced"] == [{"amendment": 1, "seats": old["seats"], "worker": None}]
    assert [seat["fault"] for seat in new["seats"]] == [None, None]
    dealt = "SELECT id, deal, seeds, shuffles FROM games"
    assert query(after.folder, dealt) == query(before.folder, dealt)
    standings = after.standings()
    assert by_bot(standings)["unlucky"]["faults"] == {}
    assert standings["amendments"][0]["details"]["standings_before"] == [
        {key: row[key] for key in ("rank", "bot", "elo")} for row in before.standings()["standings"]
    ]


def test_the_standings_the_report_and_the_download_show_the_replay(amended):
    index = Results(amended).report(replays=1)
    download = index.with_name("games.sqlite")
    for text in index.read_text(encoding="utf-8"), doubloon("standings", download, cwd=amended).out:
        assert "1 game with a crash fault was played again." in text
        assert "Elo before" in text
    Results(download).verify()
    [first] = next(Results(download).games())["replaced"]
    assert [seat["fault"]["kind"] for seat in first["seats"] if seat["fault"]] == ["crash"]
    assert b"exited with code" not in download.read_bytes()


def test_a_dry_run_lists_the_games_and_changes_nothing(league):
    stored = everything_played(league[0])
    words = ("amend", league[0], "--replay-games", "4, 1-2", "--reason", "Why not", "--dry-run", "--json")
    assert doubloon(*words, cwd=league[0]).json == {"games": [1, 2, 4], "skipped": []}
    assert (everything_played(league[0]), Results(league[0]).standings()["amendments"]) == (stored, [])


@pytest.mark.parametrize(
    ("action", "argument", "message"),
    [
        ("replay-games", "1-2", "at most once, and these already were: 1\\."),
        ("replay-faults", "illegal", "the bot's own doing"),
        ("replay-faults", "exception", "the bot's own doing"),
        ("replay-faults", "timeuot", "timeout"),
        ("replay-faults", "crash", "nothing to play again"),
        ("replay-games", "2-999999999999", "There is no game 5"),
        ("replay-games", "0", "There is no game 0"),
        ("replay-games", "3-2", "as in 12,40-60"),
        ("replay-games", "", "as in 12,40-60"),
        ("replay-games", "9" * 5000, "as in 12,40-60"),
        ("reinstate", "random", "not disqualified"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_request_is_refused_and_is_not_recorded(league, action, argument, message):
    with pytest.raises(BadInput, match=message):
        amend(league[1], action, argument)
    assert len(Results(league[1]).standings()["amendments"]) == 1


def test_games_are_not_played_again_with_fewer_protections(amended):
    query(amended, "UPDATE stages SET protections = ?", json.dumps(["network"]))
    with pytest.raises(BadInput, match="lacks network"):
        amend(amended, "replay-games", "2")
    assert Results(amended).standings()["finished"]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("UPDATE replaced_seats SET score = score + 1", "A replaced result of game 1: seat 0 has the score"),
        ("DELETE FROM replaced_games", "A replaced result of game 1 is incomplete"),
        ("DELETE FROM amendments", "replaced by an amendment that is not listed"),
        ("UPDATE amendments SET details = json_set(details, '$.games', 2)", "lists 2 games"),
        ("UPDATE amendments SET details = json_set(details, '$.kind', 'timeout')", "does not have the fault"),
        ("UPDATE amendments SET details = json_set(details, '$.standings_before[0].elo', 1)", "from before"),
    ],
)
def test_verify_finds_a_replay_that_was_tampered_with(amended, statement, message):
    query(amended, statement)
    with pytest.raises(NotVerified, match=message):
        Results(amended).verify()


@pytest.mark.slow
def test_an_interrupted_replay_cannot_be_abandoned_and_is_resumed(amended):
    class Interrupter(RunObserver):
        def notify(self, event):
            if isinstance(event, GamesStored):
                raise Stopped

    with pytest.raises(Stopped):
        amend(amended, "replay-games", "2-3", Interrupter())
    standings = Results(amended).standings()
    assert [standings[key] for key in ("finished", "games", "planned_games")] == [False, 3, 4]
    Results(amended).verify()
    with pytest.raises(BadInput, match="1 game left to play again"):
        preview_replay(amended, "replay-games", "4")
    assert doubloon("league", amended, "--json", cwd=amended).json["finished"]
    Results(amended).verify()


@pytest.mark.slow
def test_a_reinstated_bot_plays_the_games_of_its_stand_in(tmp_path):
    results = tmp_path / "r"

    class Organizer(RunObserver):
        def notify(self, event):
            if isinstance(event, GamesStored) and not query(results, "SELECT 1 FROM amendments"):
                disqualify(results, "random", "Copied")

    file = write_league(tmp_path, games_per_bot=4, seed=1, limits="games_per_sitting = 2")
    with LocalPool(1, RunObserver()) as pool:
        start_or_resume_league(read_league_file(file), results, pool, Organizer())
    run = doubloon("amend", results, "--reinstate", "Random", "--reason", "Cleared", cwd=tmp_path)
    assert "random was reinstated, and 2 games of its stand-in's were played again." in run.out
    undisturbed = run_league(file, out=tmp_path / "undisturbed", jobs=1)
    assert everything_played(results) == everything_played(undisturbed.folder)
    Results(results).verify()


@pytest.fixture
def staged(tmp_path):
    """A finished league in which ann and bob went on, and cat was cut."""
    strengths = {"ann": 4, "bob": 2, "cat": 0}
    return staged_leagues.start(tmp_path, strengths, [staged_leagues.stage(2, 4)], games_per_bot=4)


def test_a_replay_that_would_have_changed_a_cut_says_so_and_the_cut_stands(staged, monkeypatch):
    staged_leagues.finish(staged)
    query(staged, """UPDATE bots SET params = '{"strength": 3}' WHERE name = 'cat'""")
    monkeypatch.setattr("doubloon_tournaments.league.replays._check_playable", lambda *_: None)
    with staged_leagues.simulated_sittings():
        standings = amend(staged, "replay-games", "1-6")
    assert standings["replays"]["changed_cuts"] == [
        {"stage": 2, "would_go_on": ["cat"], "would_be_cut": ["bob"]}
    ]
    assert [row["bot"] for row in standings["standings"]] == ["ann", "bob", "cat"]
    disqualify(staged, "cat", "Copied")
    printed = doubloon("standings", staged, cwd=staged).out
    assert "cat would have gone on, and bob would have been cut" in printed
    assert re.search(r"(?m)^cat +3 +\d+ +disqualified$", printed)
    Results(staged).verify()


def test_a_bot_is_reinstated_only_if_no_cut_was_made_without_it(staged):
    disqualify(staged, "cat", "Copied")
    staged_leagues.finish(staged)
    with pytest.raises(BadInput, match="the cut before stage 2"):
        amend(staged, "reinstate", "cat")
    disqualify(staged, "ann", "Copied")
    assert by_bot(amend(staged, "reinstate", "ann"))["ann"]["rank"] == 1
    Results(staged).verify()
