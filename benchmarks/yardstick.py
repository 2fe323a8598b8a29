"""Measures the least that any referee must do for a decision: exchange a line of JSON with a child process.

python benchmarks/yardstick.py [SECONDS]

This baseline has no rules and stores nothing. Speed targets are multiples of it, so they suit any machine.
"""

import json
import subprocess
import sys
import time
from itertools import cycle

POSITION = {
    "seat": 1,
    "round": 6,
    "scores": [70, 30, -10, 110],
    "bids": [2, 0, 1, 2],
    "hand": [5, 19, 33, 48, 60],
    "trick": [9, 41],
    "legal": [5, 60],
}
PLAYER = """
import json, sys
questions, answers = sys.stdin.buffer, sys.stdout.buffer
while line := questions.readline():
    question = json.loads(line)
    answers.write(f"{json.dumps({'ask': question['ask'], 'play': question['legal'][-1]})}\\n".encode())
    answers.flush()
"""


def decisions_per_second(seconds: float) -> float:
    """Returns the rate of exchanges with two child processes, which are asked in turn.

    The time includes their start and exit, as it does for bots.
    """
    started = time.perf_counter()
    with _start_player() as first, _start_player() as second:
        for asked, player in enumerate(cycle([first, second]), 1):
            _ask(player, asked)
            if time.perf_counter() >= started + seconds:
                break
    return asked / (time.perf_counter() - started)


def _start_player() -> "subprocess.Popen[bytes]":
    return subprocess.Popen([sys.executable, "-c", PLAYER], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def _ask(player: "subprocess.Popen[bytes]", number: int) -> None:
    assert player.stdin and player.stdout
    player.stdin.write(f"{json.dumps(POSITION | {'ask': number})}\n".encode())
    player.stdin.flush()
    if json.loads(player.stdout.readline())["ask"] != number:
        raise RuntimeError(f"Question {number} got another question's answer.")


if __name__ == "__main__":
    print(f"{decisions_per_second(float(sys.argv[1]) if sys.argv[1:] else 3):,.0f} decisions a second")
