"""Stored games as views and as arrays. The games are those of a stored league, in which a bot forfeits."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from doubloon_rules import skull, skull_king
from doubloon_rules.skull_king.batch import encode, move_of
from doubloon_tournaments import BadInput, Results
from doubloon_tournaments.results.dataset import write_dataset
from doubloon_tournaments.store import Store
from tests.commands import TIMEOUT, doubloon, write

TESTS = Path(__file__).parents[1]


def stored_league(folder, game):
    return Results(shutil.copy(TESTS / f"tournaments/store/formats/1/{game}.sqlite", folder / "games.sqlite"))


@pytest.mark.parametrize(("game", "game_class"), [("skull-king", skull_king.Game), ("skull", skull.Game)])
def test_decisions_are_the_game_file_s_moves_without_the_stand_in_s(tmp_path, game, game_class):
    results = stored_league(tmp_path, game)
    stored = next(game for game in results.games() if any(seat["fault"] for seat in game["seats"]))
    replay, expected = results.replay(stored["id"]), []
    for number in range(1, len(replay["moves"]) + 1):
        position = game_class.from_replay(replay, move=number)
        seat = replay["seats"][position.turn]
        if not seat["fault"] or number < seat["fault"]["move"]:
            expected.append((position.view(position.turn), seat["bot"], seat["score"], seat["place"]))
    decisions = list(results.decisions())
    found = [one for one in decisions if one.game_id == stored["id"]]
    assert [(one.view, one.bot, one.score, one.place) for one in found] == expected
    assert 0 < len(found) < len(replay["moves"])
    first = game_class.from_replay(replay, move=1)
    first.apply(found[0].move)
    assert first.view(0) == game_class.from_replay(replay, move=2).view(0)
    assert game_class.from_replay(replay).over
    assert list(results.decisions(bot="cheat")) == [one for one in decisions if one.bot == "cheat"]
    with pytest.raises(BadInput, match="Did you mean 'cheat'"):
        next(results.decisions(bot="cheet"))


def test_from_replay_says_what_is_wrong(tmp_path):
    replay = stored_league(tmp_path, "skull-king").replay(1)
    with pytest.raises(ValueError, match="not a game of Skull by"):
        skull.Game.from_replay(replay)
    with pytest.raises(ValueError, match="run from 1 to"):
        skull_king.Game.from_replay(replay, move=0)
    for damaged in "game.json", replay | {"moves": replay["moves"][:-1]}, replay | {"shuffles": {"1": 7}}:
        with pytest.raises(ValueError, match="not a whole game file"):
            skull_king.Game.from_replay(damaged)


def test_a_replay_is_found_by_a_dataset_s_game_id_and_not_by_text(tmp_path):
    results = stored_league(tmp_path, "skull")
    assert json.dumps(results.replay(np.int32(2))) == json.dumps(results.replay(2))
    for wrong in np.int32(0), "2", 2.5, None:
        with pytest.raises(BadInput, match="There is no game"):
            results.replay(wrong)


def test_a_dataset_has_a_row_for_each_decision(tmp_path):
    decisions = list(stored_league(tmp_path, "skull-king").decisions(bot="cheat"))
    doubloon("dataset", "games.sqlite", "--out", "cheat.npz", "--bot", "cheat", cwd=tmp_path)
    with np.load(tmp_path / "cheat.npz") as arrays:
        assert np.array_equal(arrays["observations"], [encode(one.view) for one in decisions])
        for one, legal, action in zip(decisions, arrays["legal"], arrays["actions"], strict=True):
            assert move_of(one.view, action) == one.move
            assert {move_of(one.view, action) for action in legal.nonzero()[0]} == {*one.view.legal_moves}
        outcomes = np.column_stack([arrays[name] for name in ("game_ids", "seats", "scores", "places")])
        assert outcomes.tolist() == [[one.game_id, one.view.seat, one.score, one.place] for one in decisions]
    refused = doubloon("dataset", "games.sqlite", "--out", "games.sqlite", cwd=tmp_path, status=2)
    assert "must name a .npz file" in refused.err


def test_a_stop_while_a_dataset_is_written_keeps_the_older_file(tmp_path, monkeypatch):
    def stop_midway(file, values):
        file.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(np, "save", stop_midway)
    older = write(tmp_path / "out" / "games.npz", "older")
    with Store.open(stored_league(tmp_path, "skull").folder) as store, pytest.raises(KeyboardInterrupt):
        write_dataset(store, older, "cheat")
    assert older.read_text() == "older" and list(older.parent.iterdir()) == [older]


def test_the_example_does_not_overwrite_a_bot(tmp_path):
    (tmp_path / "bot.py").write_text("mine", encoding="utf-8")
    train = [sys.executable, TESTS.parent / "examples/learning/train.py", tmp_path, "--batches", "0"]
    refused = subprocess.run(train, check=False, timeout=TIMEOUT, capture_output=True, text=True)
    assert refused.returncode == 2 and "Name a new folder" in refused.stderr
    assert (tmp_path / "bot.py").read_text(encoding="utf-8") == "mine"


@pytest.mark.slow
def test_the_example_trains_a_bot_that_passes_its_check_and_beats_random(tmp_path):
    train = [sys.executable, TESTS.parent / "examples/learning/train.py", "learned", "--batches", "8"]
    subprocess.run(train, cwd=tmp_path, check=True, timeout=TIMEOUT, capture_output=True)
    imported = runpy.run_path(str(tmp_path / "learned" / "bot.py"))["LearnedBot"]
    assert imported().bid(skull_king.make_view("escape pirate")) in (0, 1, 2)
    clocks = "--time-bank", 120, "--startup-time", 120
    doubloon("check", "skull-king", "learned", *clocks, cwd=tmp_path)
    words = "skull-king", "learned", *["random"] * 3, "--games", 20, "--seed", 1, "--jobs", 1, "--json"
    first, second, *_ = doubloon("match", *words, *clocks, cwd=tmp_path).json["standings"]
    assert first["bot"] == "learned" and first["elo"] > second["elo"] + 200
