import csv
import hashlib
import io
import json
import zipfile
from collections import Counter

import pytest

import doubloon_tournaments
from doubloon_rules.deals import Deal, deal_key
from doubloon_tournaments.report.download import write_download
from doubloon_tournaments.store import Store
from tests.commands import doubloon, write, write_bot
from tests.tournaments.leagues import by_bot, everything_played, query, write_league


def test_the_games_are_rounded_up_to_a_balanced_schedule_which_is_shown_first(finished):
    run, results = finished
    assert "30 games among 3 bots at 2 seats, 20 for each" in run.err
    games = list(doubloon_tournaments.Results(results).games())
    seatings = Counter(tuple(seat["bot"] for seat in game["seats"]) for game in games)
    assert sorted(seatings.values()) == [5] * 6


def test_a_bot_that_does_not_start_is_listed_as_failed_and_the_others_play(finished):
    run, results = finished
    broken = by_bot(run.json)["broken"]
    assert (broken["status"], broken["rank"], broken["elo"], broken["games"]) == ("failed", None, None, 0)
    assert "did not start" in broken["reason"]
    assert "No module named 'no_such_package'" in run.err
    assert "no_such_package" in doubloon("logs", results, "broken", cwd=results).out


def test_a_house_bot_is_rated_but_takes_no_rank_and_the_anchor_is_1500(finished):
    rows = by_bot(finished[0].json)
    assert (rows["heuristic"]["elo"], rows["heuristic"]["rank"]) == (1500, None)
    assert (rows["random"]["rank"], rows["cheat"]["rank"]) == (1, 2)


def test_a_bot_that_loses_every_game_has_a_finite_rating_with_an_open_end(finished):
    cheat = by_bot(finished[0].json)["cheat"]
    assert (cheat["faults"], cheat["wins"], cheat["elo_low"]) == ({"illegal": 20}, 0, None)
    assert 0 < cheat["elo"] < cheat["elo_high"] < 1500
    assert cheat["head_to_head"]["random"] == {"points": 0, "meetings": 10}


def test_the_revealed_secret_has_the_hash_shown_before_play_and_gives_the_cards(finished):
    run, results = finished
    [commitment] = run.json["commitments"]
    secret = bytes.fromhex(commitment["secret"])
    assert f"Commitment to the deals: {hashlib.sha256(secret).hexdigest()}" in run.err
    assert (commitment["before_entries"], run.json["practice"]) == (False, False)
    hashes = ",".join(sorted(row["hash"] for row in run.json["standings"]))
    mixed = hashlib.shake_256(secret + b"doubloon/bots/" + hashes.encode()).digest(32)
    [(shuffles,)] = query(results, "SELECT shuffles FROM games WHERE id = 3")
    assert shuffles[2:72] == Deal(deal_key(mixed, 2)).shuffle(1, 70)


def test_the_same_command_again_plays_nothing_and_shows_the_same_table(finished):
    run, results = finished
    again = doubloon("league", "league.toml", "--json", cwd=results.parent.parent)
    assert again.json == run.json


def test_rate_gives_the_same_ratings_from_the_games_csv_in_any_order(finished, tmp_path):
    run, results = finished
    header, *rows = doubloon("games", results, "--csv", cwd=tmp_path).out.splitlines()
    hashes = {(row["bot"], row["hash"]) for row in csv.DictReader([header, *rows])}
    assert hashes == {(row["bot"], row["hash"]) for row in run.json["standings"] if row["games"]}
    (tmp_path / "games.csv").write_text("\n".join([header, *reversed(rows)]), encoding="utf-8")
    rated = by_bot(doubloon("rate", "games.csv", "--json", cwd=tmp_path).json)
    for name in "random", "cheat":
        lead = rated[name]["elo"] - rated["heuristic"]["elo"]
        assert lead == pytest.approx(by_bot(run.json)[name]["elo"] - 1500, abs=0.01)


def test_results_returns_only_plain_json_values(finished):
    def types_in(value):
        parts = [*value, *value.values()] if type(value) is dict else value if type(value) is list else []
        return {type(value)}.union(*map(types_in, parts))

    results = doubloon_tournaments.Results(finished[1])
    games = list(results.games())
    replays = [results.replay(game["id"]) for game in games]
    returned = [results.standings(), games, replays, list(results.logs("broken"))]
    assert types_in(returned) <= {dict, list, str, int, float, bool, type(None)}


def test_the_table_shows_each_bots_elo_and_its_interval(finished):
    lines = doubloon("standings", finished[1], "--head-to-head", cwd=finished[1]).out.splitlines()
    assert lines[2].split()[:5] == ["Rank", "Bot", "Elo", "95%", "interval"]
    assert any(
        line.split()[:2] == ["2", "cheat"] and "open to" in line and "20 illegal" in line for line in lines
    )
    assert lines[-1].split() == ["3", "cheat", "0%", "0%"]


def test_a_dry_run_shows_the_size_the_balance_and_the_worst_time_and_stores_nothing(tmp_path):
    bots = "\n".join(f'bot{number} = "random"' for number in range(13))
    write(tmp_path / "big.toml", f'game = "skull-king"\ngames_per_bot = 150\n[bots]\n{bots}')
    forecast = doubloon("league", "big.toml", "--dry-run", "--jobs", 1, "--json", cwd=tmp_path).json
    # Thirteen tables of four let every pair meet once, and each bot sits at four of them.
    assert (forecast["games"], forecast["games_per_bot"]) == (520, 160)
    assert forecast["fewest_meetings"] == forecast["most_meetings"] == 40
    assert forecast["worst_hours"] == pytest.approx(520 * (260 * 0.1 + 4 * 5) / 3600, abs=0.001)
    # Each sample bot is started once to admit it, and once for all of its games.
    assert forecast["starts"] == 2 * 13
    assert forecast["quick_hours"] > 0
    assert [path.name for path in tmp_path.iterdir()] == ["big.toml"]


@pytest.mark.parametrize(("owner", "is_mentioned"), [("Ann", True), ("bob", False)])
def test_a_dry_run_mentions_owners_only_if_one_has_two_bots(tmp_path, owner, is_mentioned):
    owners = {"a": "ann", "b": owner}
    bots = {name: f'{{ source = "random", owner = "{whose}" }}' for name, whose in owners.items()}
    forecast = doubloon("league", write_league(tmp_path, bots), "--dry-run", cwd=tmp_path).out
    assert ("one owner" in forecast) == is_mentioned


@pytest.mark.slow
def test_a_commitment_made_before_the_bots_are_in_is_the_one_that_is_played(tmp_path):
    write(tmp_path / "league.toml", 'game = "skull"\nbots_from = "submissions/*"')
    early = doubloon("league", "league.toml", "--commit", cwd=tmp_path).out.strip()
    waiting = doubloon("standings", "doubloon-results/league", "--json", cwd=tmp_path).json
    assert (waiting["finished"], waiting["commitments"][0]["secret"]) == (False, None)
    write_league(tmp_path, game='"skull"', rounds=None)
    assert "other deals" in doubloon("league", "league.toml", "--seed", 1, cwd=tmp_path, status=2).err
    played = doubloon("league", "league.toml", "--json", cwd=tmp_path).json
    [commitment] = played["commitments"]
    assert (played["game"], played["games"], commitment["before_entries"]) == ("skull", 8, True)
    assert hashlib.sha256(bytes.fromhex(commitment["secret"])).hexdigest() == early


@pytest.mark.slow
def test_a_seed_gives_the_same_games_with_one_job_and_with_four(tmp_path):
    picks_from_a_set = "return skull_king.Card(next(iter({str(card) for card in view.legal_cards})))"
    write_bot(tmp_path / "sets.py", play=picks_from_a_set)
    league = write_league(
        tmp_path, {"sets": '"sets.py"', "random": '"random"'}, rounds="[6]", games_per_bot=12
    )
    alone = doubloon_tournaments.run_league(league, out=tmp_path / "one", jobs=1, seed=9)
    doubloon("league", league, "--out", "four", "--jobs", 4, "--seed", 9, cwd=tmp_path)
    assert everything_played(tmp_path / "four") == everything_played(tmp_path / "one")
    assert (alone.standings()["practice"], alone.standings()["games"], alone.verify()) == (True, 12, None)


@pytest.mark.slow
def test_four_copies_of_one_bot_cannot_be_told_apart(tmp_path):
    write_league(tmp_path, dict.fromkeys("abcd", '"random"'), seats=None, games_per_bot=20)
    run = doubloon("league", "league.toml", cwd=tmp_path)
    assert "Each of these cannot be told apart from the next: a, b, c, d." in run.out
    assert [line.split()[:3] for line in run.out.splitlines()[3:7]] == [
        ["1", name, "1500"] for name in "abcd"
    ]


def test_without_duplicates_every_game_has_its_own_deal(tmp_path):
    results = doubloon_tournaments.run_league(write_league(tmp_path, duplicate="false"), out=tmp_path / "r")
    assert [game["deal"] for game in results.games()] == list(range(1, 9))
    assert query(tmp_path / "r", "SELECT count(DISTINCT shuffles) FROM games") == [(8,)]
    with Store.open(tmp_path / "r") as store:
        write_download(store, tmp_path / "games.sqlite")
    assert doubloon_tournaments.Results(tmp_path / "games.sqlite").verify() is None


def test_any_name_stays_plain_text(tmp_path):
    names = ['=1+1 "a", b', "[red]<b>../x \U0001f99c"]
    write_league(tmp_path, {json.dumps(name, ensure_ascii=False): '"random"' for name in names})
    table = doubloon("league", "league.toml", "--out", "r", cwd=tmp_path).out
    assert all(name in table for name in names)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["league.toml", "r"]
    for command in "standings", "games":
        text = doubloon(command, "r", "--csv", cwd=tmp_path).out
        assert text.startswith("\ufeff")
        cells = {row["bot"] for row in csv.DictReader(io.StringIO(text[1:], newline=""))}
        assert cells == {"'" + names[0], names[1]}
    (tmp_path / "games.csv").write_text(text, encoding="utf-8")
    assert set(by_bot(doubloon("rate", "games.csv", "--json", cwd=tmp_path).json)) == set(names)


def test_a_folder_of_submissions_plays_as_it_was_handed_in(tmp_path):
    inbox = tmp_path / "in"
    write_bot(inbox / "ann" / "bot.py", top="import plan", bid="return plan.BID")
    write(inbox / "ann" / "plan.py", "BID = int(open('bid.txt').read())")
    write(inbox / "ann" / "bid.txt", "1")
    with zipfile.ZipFile(inbox / "bo.zip", "w") as archive:
        archive.write(write_bot(tmp_path / "bo.py"), "My Bot/bot.py")
    write(inbox / "cy.zip", "not a zip")
    write(inbox / "notes.txt", "hand in by Friday")
    write_league(tmp_path, {"random": '"random"'}, bots_from='"in/*"', seats=3, games_per_bot=3)
    rows = by_bot(doubloon("league", "league.toml", "--json", cwd=tmp_path).json)
    assert {name: (row["status"], row["owner"], row["faults"]) for name, row in rows.items()} == {
        "ann": ("rated", "ann", {}),
        "bo": ("rated", "bo", {}),
        "cy": ("failed", "cy", {}),
        "notes": ("failed", "notes", {}),
        "random": ("rated", None, {}),
    }


def test_a_league_with_too_few_working_bots_is_refused_and_leaves_nothing(tmp_path):
    write(tmp_path / "broken.py", "1 / 0")
    write_league(tmp_path, {"broken": '"broken.py"', "random": '"random"'})
    run = doubloon("league", "league.toml", "--out", "r", cwd=tmp_path, status=2)
    assert "ZeroDivisionError" in run.err
    assert "Only 1 of the 2 bots can play" in run.err
    assert not (tmp_path / "r").exists()
