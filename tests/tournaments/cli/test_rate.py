import math

import pytest

from tests.commands import doubloon, write
from tests.tournaments.leagues import by_bot


def test_three_wins_in_four_is_a_lead_of_400_log10_3(tmp_path):
    write(tmp_path / "r.csv", "a,b,score_a\n" + "Zoë,Yan,1\n" * 3 + "Zoë,Yan,0\n")
    rows = by_bot(doubloon("rate", "r.csv", "--prior", 0, "--json", cwd=tmp_path).json)
    assert rows["Zoë"]["elo"] - rows["Yan"]["elo"] == pytest.approx(400 * math.log10(3), abs=0.01)
    in_ascii = doubloon("rate", "r.csv", cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"}).out
    assert "Zo\\xeb and Yan cannot be told apart" in in_ascii


@pytest.mark.parametrize(
    "rows",
    ["José,Yan,1\n".encode() + "José,Yan,0\n".encode("cp1252"), "Иван,Пётр,1\n".encode("cp1251")],
    ids=["one Windows-1252 row in UTF-8", "cp1251"],
)
def test_a_file_that_is_not_utf_8_gets_one_plain_warning(tmp_path, rows):
    (tmp_path / "r\x1b.csv").write_bytes(b"a,b,score_a\n" + rows)
    result = doubloon("rate", "r\x1b.csv", "--json", cwd=tmp_path)
    [warning] = result.err.splitlines()
    assert warning.startswith("Warning: The results file r\\x1b.csv is not valid UTF-8")
    assert "Windows-1252" in warning
    assert "save the file as UTF-8" in warning
    assert result.json["standings"]
