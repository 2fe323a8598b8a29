"""What the commands print, and what they do when nobody reads it."""

import csv
import io
import signal
import subprocess

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.files.csv_table import unescape_name
from doubloon_tournaments.replay.game_file_reader import read_game_file
from doubloon_tournaments.results.export import write_csv
from tests.commands import TIMEOUT, start_doubloon, wait_until, write, write_bot
from tests.tournaments.leagues import write_league


def test_ctrl_c_exits_with_130_though_it_also_ended_the_reader_of_the_output(tmp_path):
    thinking = tmp_path / "thinking"
    write_bot(tmp_path / "slow.py", bid=f"open({str(thinking)!r}, 'w').close(); time.sleep(3600)")
    write_league(tmp_path, {"slow": '"slow.py"', "random": '"random"'})
    with start_doubloon(
        "league", "league.toml", "--jobs", 1, cwd=tmp_path, stderr=subprocess.STDOUT
    ) as league:
        wait_until(thinking.exists)
        league.stdout.close()
        league.send_signal(signal.SIGINT)
        assert league.wait(TIMEOUT) == 130


def test_bad_input_exits_with_2_though_nobody_reads_the_message(tmp_path):
    with start_doubloon("standings", "nowhere", cwd=tmp_path, stderr=subprocess.STDOUT) as command:
        command.stdout.close()
        assert command.wait(TIMEOUT) == 2


@pytest.mark.parametrize(
    ("name", "cell"), [("'tis", "'tis"), ("=sum", "'=sum"), ("'=sum", "''=sum"), ("''a", "'''a"), ("'", "'")]
)
def test_a_csv_cell_gets_an_apostrophe_only_where_it_needs_one(name, cell):
    file = io.StringIO(newline="")
    write_csv([("bot",), (name,)], file)
    assert list(csv.reader(file.getvalue().splitlines()))[1] == [cell]
    assert unescape_name(cell) == name


def test_the_place_of_a_mistake_in_a_game_file_reads_as_english(tmp_path):
    with pytest.raises(BadInput, match="Unterminated string starting at line 1, column 12"):
        read_game_file(write(tmp_path / "game.json", '{"format": "dou'))
