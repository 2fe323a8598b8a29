import json
import subprocess

import pytest

from doubloon_tournaments.cli.judge import judge
from tests.commands import doubloon, start_doubloon

TRICK = '{"cards": ["yellow-9", "black-2", "yellow-14"]}'
VERDICT = {"winner": 1, "next_leader": 1, "bonus": 10}


def test_a_bad_line_gets_an_error_and_the_next_is_still_answered(tmp_path):
    lines = ["not json", "[1]", '{"cards": ["blue-3"]}', "[" * 50_000, "x" * 200_000, TRICK]
    answers = doubloon("judge", "skull-king", cwd=tmp_path, stdin="\n".join(lines), status=1).json_lines
    assert [list(answer) for answer in answers[:-1]] == [["error"]] * 5
    assert answers[-1] == VERDICT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_questions_saved_on_windows_read_like_any_others(tmp_path, encoding):
    questions = f"{TRICK}\r\n\r\n{TRICK}\r\n".encode(encoding)
    assert doubloon("judge", "skull-king", cwd=tmp_path, stdin=questions).json_lines == [VERDICT] * 2


def test_a_binary_first_line_does_not_stop_the_answers(tmp_path):
    stdin = b"\1\2\xff\n" + TRICK.encode()
    error, answer = doubloon("judge", "skull-king", cwd=tmp_path, stdin=stdin, status=1).json_lines
    assert (list(error), answer) == (["error"], VERDICT)


def test_an_accent_long_after_an_ascii_start_is_read_as_utf_8(tmp_path):
    stdin = f"{TRICK}\n" * 2000 + '{"cards": ["é", "black-2"]}'
    answers = doubloon("judge", "skull-king", cwd=tmp_path, stdin=stdin.encode(), status=1).json_lines
    assert "'é'" in answers[-1]["error"]


def test_each_line_is_answered_before_the_next_is_sent(tmp_path):
    with start_doubloon("judge", "skull-king", cwd=tmp_path, stdin=subprocess.PIPE) as process:
        print(TRICK, file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline()) == VERDICT


def test_a_game_without_a_judge_names_those_with_one(tmp_path):
    assert "skull-king" in doubloon("judge", "skull", cwd=tmp_path, status=2).err


def test_a_closed_input_gets_no_answers(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", None)
    judge("skull-king")
    assert capsys.readouterr() == ("", "")
