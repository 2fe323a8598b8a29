"""formats/ has leagues in each format, with what the commands printed at the time. Never edit those files.

Each format's leagues have a late entry, a disqualification, faults and logs. From format 2 they also have
stages and a game that was played again. The unfinished league was stopped halfway with Ctrl-C, and includes
its league file and its frozen bots.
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

FORMATS = Path(__file__).with_name("formats")
every_format = pytest.mark.parametrize(
    "version", [str(number + 1) for number in range(RESULTS_FORMAT.format)]
)


def json_output(command):
    result = CliRunner().invoke(app, [*command.split(), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    text = result.stdout
    return [json.loads(part) for part in ([text] if text.startswith("{\n") else text.splitlines())]


def assert_compatible(current, recorded, path):
    """Asserts that the outputs are equal, except for new fields and small differences in floats."""
    if isinstance(recorded, dict):
        for key in recorded:
            assert key in current, path
            assert_compatible(current[key], recorded[key], f"{path}.{key}")
    elif isinstance(recorded, list):
        assert len(current) == len(recorded), path
        for index, pair in enumerate(zip(current, recorded, strict=True)):
            assert_compatible(*pair, f"{path}[{index}]")
    else:
        assert current == (pytest.approx(recorded, abs=0.01) if isinstance(recorded, float) else recorded), (
            path
        )


@every_format
@pytest.mark.parametrize("game", ["skull-king", "skull"])
def test_a_finished_league_gives_the_output_that_it_gave_when_stored(tmp_path, monkeypatch, version, game):
    monkeypatch.chdir(tmp_path)
    Path("DIR").mkdir()
    shutil.copy(FORMATS / version / f"{game}.sqlite", "DIR/results.sqlite")
    recorded = json.loads((FORMATS / version / f"{game}.json").read_text())
    for command, output in recorded.items():
        assert_compatible(json_output(command), output, command)

    [report] = json_output("report DIR")
    assert report["games"] == report["replays"] == len(recorded["games DIR"])
    assert "Bid too high" in Path(report["index"]).read_text(encoding="utf-8")
    assert_compatible(json_output(f"verify {report['download']}"), recorded["verify DIR"], "the download")


@every_format
def test_an_unfinished_league_is_resumed_from_its_file(tmp_path, version):
    shutil.unpack_archive(FORMATS / version / "unfinished.zip", tmp_path)
    results = Results(tmp_path / "results")
    before = list(results.games())
    assert [game["id"] for game in before] == [1, 3]

    table = doubloon("league", "league.toml", "--out", "results", "--jobs", 1, "--json", cwd=tmp_path).json
    assert [(row["games"], row["faults"]) for row in table["standings"]] == [(4, {})] * 2
    assert list(results.games())[::2] == before
    assert {piece["game"] for piece in results.logs("mine")} == {1, 2, 3, 4}
    results.verify()
