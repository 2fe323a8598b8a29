"""Checks that the clocks are fair when every core is busy.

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

from doubloon_common.system import core_count

SEATS, CARDS = 4, 5
MOVES_IN_A_GAME = SEATS * (1 + CARDS)
BUSY_BOT = """
import time
from doubloon import run, skull_king

class BusyBot(skull_king.Bot):
    def bid(self, view):
        # This counts processor time, so a bot that has to wait for a core takes longer.
        until = time.thread_time() + self.params["ms"] / 1000
        while time.thread_time() < until:
            pass
        return self.random.choice(view.legal_moves)

    play = bid

run(BusyBot)
"""


def play(thinking: dict[str, int], games: int) -> Any:
    """Plays a match between bots that compute for the given milliseconds, and returns its JSON output."""
    with tempfile.TemporaryDirectory() as folder:
        bot = Path(folder, "thinker", "bot.py")
        bot.parent.mkdir()
        bot.write_text(BUSY_BOT)
        command = [sys.executable, "-m", "doubloon_tournaments", "match", "skull-king"]
        for name, milliseconds in thinking.items():
            command += [f"{name}={bot}", f"--param={name}.ms={milliseconds}"]
        command += [f"--games={games}", f"--rule=rounds={CARDS}", "--move-time=50ms", "--time-bank=0"]
        done = subprocess.run([*command, "--seed=1", "--json"], cwd=folder, capture_output=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr.decode())
    return json.loads(done.stdout)


def timeouts(result: Any) -> dict[str, int]:
    """Returns the number of timeouts of each bot in a match's JSON output."""
    return {row["bot"]: row["faults"].get("timeout", 0) for row in result["standings"]}


def main() -> None:
    """Prints the measurements, and exits with status 1 if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=2000, help="for the 30 ms bots")
    parser.add_argument("--slow-games", type=int, default=24, help="for the 80 ms bot")
    options = parser.parse_args()

    fast_match = play(dict.fromkeys("abcd", 30), math.ceil(options.moves / MOVES_IN_A_GAME))
    false_timeouts = sum(timeouts(fast_match).values())
    print(f"{core_count()} cores, a 50 ms limit and no bank")
    print(f"30 ms bots: {false_timeouts} timeouts in {fast_match['decisions']} moves (target: none)")

    mixed_timeouts = timeouts(play({"slow": 80, **dict.fromkeys("bcd", 30)}, options.slow_games))
    slow_timeouts = mixed_timeouts.pop("slow")
    print(f"80 ms bot: a timeout in {slow_timeouts} of {options.slow_games} games (target: all)")
    print(f"30 ms bots beside it: {sum(mixed_timeouts.values())} timeouts (target: none)")
    unfair = false_timeouts or any(mixed_timeouts.values()) or slow_timeouts < options.slow_games
    sys.exit(bool(unfair or fast_match["decisions"] < options.moves))


if __name__ == "__main__":
    main()
