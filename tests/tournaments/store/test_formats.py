"""Leagues of each format are kept under formats/, with what the commands printed then. None is ever edited.

A game's league has a late entry, a disqualification, faults and logs. The unfinished one was stopped with
Ctrl-C half way through, and has its league file and its frozen bots.
"""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from doubloon_tournaments import Results
from doubloon_tournaments.cli.app import app
from doubloon_tournaments.store.database import RESULTS_FORMAT
from tests.commands import doubloon

KEPT = Path(__file__).with_name("formats")
every_format = pytest.mark.parametrize(
    "version", [str(number + 1) for number in range(RESULTS_FORMAT.format)]
)


def printed(words):
    done = CliRunner().invoke(app, [*words.split(), "--json"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    text = done.stdout
    return [json.loads(part) for part in ([text] if text.startswith("{\n") else text.splitlines())]


def assert_keeps(now, then, path):
    """Objects may have gained fields, and a rating may be rounded otherwise."""
    if isinstance(then, dict):
        for key in then:
            assert key in now, path
            assert_keeps(now[key], then[key], f"{path}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), path
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_keeps(*pair, f"{path}[{index}]")
    else:
        assert now == (pytest.approx(then, abs=0.01) if isinstance(then, float) else then), path


@every_format
@pytest.mark.parametrize("game", ["skull-king", "skull"])
def test_a_finished_league_opens_whole(tmp_path, monkeypatch, version, game):
    monkeypatch.chdir(tmp_path)
    Path("DIR").mkdir()
    shutil.copy(KEPT / version / f"{game}.sqlite", "DIR/results.sqlite")
    then = json.loads((KEPT / version / f"{game}.json").read_text())
    for words, output in then.items():
        assert_keeps(printed(words), output, words)

    [report] = printed("report DIR")
    assert report["games"] == report["replays"] == len(then["games DIR"])
    assert "Bid too high" in Path(report["index"]).read_text(encoding="utf-8")
    assert_keeps(printed(f"verify {report['download']}"), then["verify DIR"], "the download")


@every_format
def test_an_unfinished_league_is_resumed_from_its_file(tmp_path, version):
    shutil.unpack_archive(KEPT / version / "unfinished.zip", tmp_path)
    results = Results(tmp_path / "results")
    before = list(results.games())
    assert [game["id"] for game in before] == [1, 3]

    table = doubloon("league", "league.toml", "--out", "results", "--jobs", 1, "--json", cwd=tmp_path).json
    assert [(row["games"], row["faults"]) for row in table["standings"]] == [(4, {})] * 2
    assert list(results.games())[::2] == before
    assert {piece["game"] for piece in results.logs("mine")} == {1, 2, 3, 4}
    results.verify()
