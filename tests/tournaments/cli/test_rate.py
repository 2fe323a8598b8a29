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
