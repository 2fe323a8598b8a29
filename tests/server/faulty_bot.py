"""An SDK bot that misbehaves in chosen games, which it recognizes by the first draw from `self.random`.

Every move depends on all its earlier draws and events, so a process that caught up wrongly plays differently.
"""

import asyncio
import os
import signal
import sys
import time
from pathlib import Path

from doubloon import run, skull_king


class FaultyBot(skull_king.Bot):
    def __init__(self):
        self.fault = self.params["plan"].get(repr(self.random.random()))
        self.state = self.seen = 0

    def observe(self, event):
        self.seen += 1

    def bid(self, view):
        if self.fault == "die catching up" and view.round == 1:
            once = Path(self.params["once"])
            if once.exists():
                os._exit(9)
            once.touch()
        self.state += self.random.randrange(100)
        return self.state % (len(view.hand) + 1)

    def play(self, view):
        if view.round == 2:
            match self.fault:
                case "segfault":
                    signal.raise_signal(signal.SIGSEGV)
                case "exit process":
                    os._exit(7)
                case "hang":
                    time.sleep(3600)
                case "slow":
                    time.sleep(view.move_time + 0.01)
                case "raise":
                    return {}["missing"]
                case "cancel":
                    raise asyncio.CancelledError
                case "exit":
                    sys.exit(0)
                case "input":
                    input("Which card? ")
                case "none":
                    return None
                case "renege":
                    for card in view.hand:
                        if card.suit and card not in view.legal_cards:
                            print(card, *view.legal_cards)
                            return card
        return view.legal_cards[(self.state + self.seen + self.random.randrange(9)) % len(view.legal_cards)]

    def game_over(self, result):
        if self.fault == "die in game_over":
            os._exit(8)
        if self.fault == "raise in game_over":
            raise OSError("no room for my notes")
        print("game over")


if __name__ == "__main__":
    run(FaultyBot)
