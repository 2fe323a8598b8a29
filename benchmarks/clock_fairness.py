"""Are the clocks fair with every core busy?

Under a 50 ms limit with no bank, bots that compute for 30 ms must never lose on time, and one that computes
for 80 ms must do so in every game. One sitting runs on each core. Exits with 1 if either fails.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from doubloon_common.system import cores

SEATS, CARDS = 4, 5
MOVES_IN_A_GAME = SEATS * (1 + CARDS)
THINKER = """
import time
from doubloon import run, skull_king

class Thinker(skull_king.Bot):
    def bid(self, view):
        # Processor time, so that a bot which is kept waiting for a core takes longer.
        until = time.thread_time() + self.params["ms"] / 1000
        while time.thread_time() < until:
            pass
        return self.random.choice(view.legal_moves)

    play = bid

run(Thinker)
"""


def play(thinking: dict[str, int], games: int) -> Any:
    """What `match --json` prints, for bots that think so many milliseconds."""
    with tempfile.TemporaryDirectory() as folder:
        bot = Path(folder, "thinker", "bot.py")
        bot.parent.mkdir()
        bot.write_text(THINKER)
        command = [sys.executable, "-m", "doubloon_tournaments", "match", "skull-king"]
        for name, milliseconds in thinking.items():
            command += [f"{name}={bot}", f"--param={name}.ms={milliseconds}"]
        command += [f"--games={games}", f"--rule=rounds={CARDS}", "--move-time=50ms", "--time-bank=0"]
        done = subprocess.run([*command, "--seed=1", "--json"], cwd=folder, capture_output=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr.decode())
    return json.loads(done.stdout)


def timeouts(result: Any) -> dict[str, int]:
    return {row["bot"]: row["faults"].get("timeout", 0) for row in result["standings"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=2000, help="for the 30 ms bots")
    parser.add_argument("--slow-games", type=int, default=24, help="for the 80 ms bot")
    asked = parser.parse_args()

    alike = play(dict.fromkeys("abcd", 30), math.ceil(asked.moves / MOVES_IN_A_GAME))
    wrongly = sum(timeouts(alike).values())
    print(f"{cores()} cores, a 50 ms limit and no bank")
    print(f"30 ms bots: {wrongly} timeouts in {alike['decisions']} moves (target: none)")

    beside = timeouts(play({"slow": 80, **dict.fromkeys("bcd", 30)}, asked.slow_games))
    caught = beside.pop("slow")
    print(f"80 ms bot: a timeout in {caught} of {asked.slow_games} games (target: all)")
    print(f"30 ms bots beside it: {sum(beside.values())} timeouts (target: none)")
    sys.exit(
        bool(wrongly or caught < asked.slow_games or any(beside.values()) or alike["decisions"] < asked.moves)
    )


if __name__ == "__main__":
    main()
