import os
import pty
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pytest

from doubloon_tournaments.store.store import DATABASE
from tests.commands import TIMEOUT, doubloon, start_doubloon, write, write_bot
from tests.tournaments.leagues import by_bot, query, write_league

GENEROUS_LIMITS = ("--time-bank", "120s", "--startup-time", "120s", "--jobs", "1")
SHORT = ("--rule", "rounds=2,2", *GENEROUS_LIMITS)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Six whole games at four seats: one block, and half of another."""
    folder = tmp_path_factory.mktemp("match")
    args = ("match", "skull-king", "best=heuristic", "random", "--seats", 4, "--games", 6, "--seed", 3)
    run = doubloon(*args, *GENEROUS_LIMITS, "--json", cwd=folder)
    [results] = (folder / "doubloon-results").iterdir()
    return run, results


def test_a_match_plays_exactly_the_games_asked_for(played):
    run, _ = played
    # Each seat makes ten bids and plays 55 cards.
    assert (run.json["games"], run.json["decisions"], run.json["finished"]) == (6, 6 * 4 * 65, True)
    assert sum(row["wins"] for row in run.json["standings"]) == pytest.approx(6)


def test_the_last_bot_fills_the_seats_and_repeats_are_numbered(played):
    run, _ = played
    assert set(by_bot(run.json)) == {"best", "random", "random-2", "random-3"}
    assert run.json["standings"][0]["bot"] == "best"


def test_without_a_terminal_only_the_folder_is_named_on_standard_error(played):
    run, results = played
    assert run.err == f"Results are in doubloon-results/{results.name}\n"


def test_standings_shows_later_what_the_match_showed(played):
    run, results = played
    assert doubloon("standings", results, "--json", cwd=results).json == run.json


def test_games_that_share_a_deal_have_the_same_cards_and_every_bot_in_every_seat(played):
    _, results = played
    games = doubloon("games", results, "--json", cwd=results).json_lines
    assert [(game["id"], game["deal"]) for game in games] == [(1, 1), (2, 1), (3, 1), (4, 1), (5, 2), (6, 2)]
    for seat in range(4):
        assert len({game["seats"][seat]["bot"] for game in games[:4]}) == 4
    assert query(results, "SELECT count(DISTINCT shuffles) FROM games GROUP BY deal") == [(1,), (1,)]
    assert query(results, "SELECT count(DISTINCT shuffles), min(length(moves)) FROM games") == [(2, 260)]


def test_results_are_never_overwritten(played):
    _, results = played
    before = (results / "results.sqlite").read_bytes()
    refusal = doubloon("match", "skull", "random", "random", "--out", results, cwd=results, status=2)
    assert "never overwritten" in refusal.err
    assert (results / "results.sqlite").read_bytes() == before


def test_skull_is_played_too(tmp_path):
    run = doubloon(
        "match", "skull", "random", "heuristic", "random", "--games", 9, *GENEROUS_LIMITS, cwd=tmp_path
    )
    assert "Skull match: 9 games at 3 seats" in run.out
    assert "random-2" in run.out


def test_no_process_sees_a_deal_twice(tmp_path):
    write_bot(tmp_path / "pid_bot.py", bid="print(os.getpid())")
    doubloon("match", "skull-king", "pid_bot.py", "random", "--games", 20, *SHORT, "--out", "r", cwd=tmp_path)
    deal_of = dict(query(tmp_path / "r", "SELECT id, deal FROM games"))
    games = defaultdict(set)
    for entry in doubloon("logs", "r", "pid_bot", "--json", cwd=tmp_path).json_lines:
        games[entry["text"].strip()].add(entry["game"])
    assert set().union(*games.values()) == set(range(1, 21))
    assert all(len({deal_of[game] for game in seen}) == len(seen) for seen in games.values())


def test_a_seed_gives_other_bots_the_same_cards_and_parameters_reach_their_bot(tmp_path):
    write_bot(tmp_path / "mine.py", bid="print(sorted(self.params.items()))")
    params = ("--param", "mine.depth=3", "--param", "mine.style=bold", "--param", "mine.on=true")
    same = ("--games", 1, "--seed", 5, *SHORT)
    doubloon("match", "skull-king", "mine.py", "random", *params, *same, "--out", "a", cwd=tmp_path)
    doubloon("match", "skull-king", "greedy", "heuristic", *same, "--out", "b", cwd=tmp_path)
    cards = "SELECT shuffles FROM games"
    assert query(tmp_path / "a", cards) == query(tmp_path / "b", cards)
    assert (
        "[('depth', 3), ('on', True), ('style', 'bold')]" in doubloon("logs", "a", "mine", cwd=tmp_path).out
    )


@pytest.mark.parametrize("seats", [2, 8])
def test_a_bot_that_knows_only_bid_and_play_plays_every_variant_over_the_wire(tmp_path, seats):
    write_bot(tmp_path / "plain.py")
    variants = ["cannonball", "kraken", "white_whale", "pirate_abilities", *["loot"] * (seats > 2)]
    rules = "\n".join(['scoring = "rascal"', *(f"{rule} = true" for rule in variants)])
    write(tmp_path / "like.toml", f'game = "skull-king"\nseats = {seats}\n[rules]\n{rules}\n')
    games = 6 if seats == 2 else 1
    args = ("match", "skull-king", "heuristic", "plain.py", "--like", "like.toml", "--games", games)
    run = doubloon(*args, *GENEROUS_LIMITS, "--seed", 1, "--out", "r", "--json", cwd=tmp_path)
    assert [row["faults"] for row in run.json["standings"]] == [{}] * seats
    # With 74 cards, eight seats get nine in the last round. The abilities ask for more than these.
    cards = 55 if seats == 2 else 54
    assert run.json["decisions"] > games * seats * (cards + 20)
    assert doubloon("verify", "r", "--json", cwd=tmp_path).json["games"] == games


def test_a_run_stops_when_a_bots_code_changes_under_it(tmp_path):
    write_bot(tmp_path / "restless.py", bid="open(__file__, 'a').write('# edited\\n')")
    run = doubloon(
        "match", "skull-king", "restless.py", "random", *SHORT, "--out", "r", cwd=tmp_path, status=2
    )
    assert "The code of restless changed" in run.err
    assert query(tmp_path / "r", "SELECT count(*) FROM games") == [(0,)]


def test_a_terminal_gets_a_progress_bar_with_the_rate_and_the_time_left(tmp_path):
    master, slave = pty.openpty()
    args = ("match", "skull-king", "random", "random", "--games", 4, *SHORT)
    process = start_doubloon(
        *args, cwd=tmp_path, env={"TERM": "xterm"}, stderr=slave, stdout=subprocess.DEVNULL
    )
    os.close(slave)
    shown = b""
    with suppress(OSError), os.fdopen(master, "rb", buffering=0) as terminal:
        while data := terminal.read(4096):
            shown += data
    assert process.wait() == 0
    assert all(part in shown.decode() for part in ("4 of 4 games", "decisions/s", "left", "100%"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("match skulking random random", "Did you mean 'skull-king'?"),
        ("check my_bot", "The game comes first: doubloon check GAME"),
        ("compare my_bot v1.zip", "Unknown game 'my_bot'"),
        ("new skull Heuristic", "Name it my_heuristic"),
        ("match skull random heurstic", "Did you mean 'heuristic'?"),
        ("match skull random missing.py", "There is no bot 'missing.py'"),
        ("match skull random", "at least 2 bots"),
        ("match skull random --seats 9", "--seats must be from 2 to 8"),
        ("match skull random random random --seats 2", "--seats must be from 3 to 8"),
        ("match skull" + " random" * 9 + " --seats 9", "at most 8 bots, not 9"),
        ("match skull random random --games 0", "--games must be from 1"),
        ("match skull random random --games many", "--games"),
        ("match skull random random --gmaes 3", "--games"),
        ("match skull random random --jobs 0", "jobs must be from 1"),
        ("match skull random random --move-time fast", "--move-time must be a duration such as 250ms"),
        ("match skull random random --param randm.x=1", "Did you mean 'random'?"),
        ("match skull random random --param x", "NAME.KEY=VALUE"),
        ("match skull random random --like league.toml", "is for skull-king, not skull"),
        ("match skull random random --out notes", "already holds something else (diary.txt)"),
        ("match skull random random --out notes/diary.txt", "is a file"),
        ("match skull random notes", "notes"),
        ("match skull-king random random --rule kracken=true", "Did you mean 'kraken'?"),
        ("match skull-king random random --rule loot=true", "loot cannot be played with two seats"),
        ("league leage.toml", "Did you mean league.toml?"),
        ("league league.toml --out notes", "already holds something else"),
        ("standings notes", "There are no results in notes"),
        ("games .", "There are no results in /"),
        ("standings league.toml", "does not hold Doubloon's results"),
        ("mtach", "match"),
    ],
)
def test_bad_input_is_refused_before_anything_starts(tmp_path, command, message):
    write(tmp_path / "notes" / "diary.txt", "mine")
    write_league(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    run = doubloon(*command.split(), cwd=tmp_path, status=2)
    assert message in run.err
    assert run.out == ""
    assert sorted(tmp_path.rglob("*")) == before


def test_ctrl_c_that_leaves_the_import_lock_held_still_ends_the_match(tmp_path):
    program = """if True:
        import _imp
        from doubloon_tournaments import cli
        from doubloon_tournaments.match import run

        def interrupted(*_):
            raise KeyboardInterrupt

        run.play_match = interrupted
        _imp.acquire_lock()
        cli.main()
    """
    args = sys.executable, "-c", program, "match", "skull", "random", "random"
    assert subprocess.run(args, cwd=tmp_path, timeout=TIMEOUT).returncode == 130


def test_a_folder_of_results_folders_is_answered_with_the_newest(tmp_path):
    for name, written in ("a", 1), ("b", 3), ("c", 2):
        os.utime(write(tmp_path / "results" / name / DATABASE, ""), (written, written))
    assert str(Path("results", "b")) in doubloon("replay", "results", 1, cwd=tmp_path, status=2).err


def test_a_breakpoint_left_in_a_bot_gets_advice_on_debugging(tmp_path):
    write_bot(tmp_path / "paused.py", bid="import bdb; raise bdb.BdbQuit")
    run = doubloon("match", "skull-king", "paused.py", "random", "--games", 1, *SHORT, cwd=tmp_path, status=1)
    assert "has no keyboard" in run.err
    assert "doubloon replay DIR ID --bot BOT" in run.err
    assert "An open end of an interval means" in run.out


def test_ctrl_c_while_the_commands_load_prints_no_traceback(tmp_path):
    write(tmp_path / "typer.py", "raise KeyboardInterrupt")
    assert doubloon("match", cwd=tmp_path, status=130, env={"PYTHONPATH": str(tmp_path)}).err == ""


def test_a_misspelt_optional_method_is_warned_of_once(tmp_path):
    write_bot(tmp_path / "deaf.py", more="def obsreve(self, event): pass")
    run = doubloon("match", "skull-king", "deaf.py", "random", "--games", 2, *SHORT, cwd=tmp_path)
    assert run.err.count("Warning: deaf: the referee never calls obsreve(). Did you mean observe()?") == 1


def test_a_package_that_is_first_imported_in_a_move_comes_once_with_the_way_to_install_it(tmp_path):
    write_bot(tmp_path / "mine.py", play="import no_such_package")
    args = ("mine.py", "random", "--games", 2, "--rule", "rounds=1")
    assert doubloon("match", "skull-king", *args, cwd=tmp_path, status=1).err.count("pip install") == 1
