"""Quickly creates a finished league of any size, for the benchmarks of commands that read one.

python benchmarks/big_store.py FOLDER GAMES

A few hundred games are played at random and stored over and over. The rows have their real size, but the
games do not come from the league's secret, so `doubloon verify` refuses them.
"""

import hashlib
import sys
from pathlib import Path
from random import Random

from doubloon_rules.deals import Deal, deal_key
from doubloon_rules.record import Record
from doubloon_rules.registry import Setup
from doubloon_rules.table import Table
from doubloon_server.sitting_spec import PlayedGame, ThinkingTime
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.results.standings import record_published_ratings
from doubloon_tournaments.schedule import league_schedule
from doubloon_tournaments.store import Competition, Store, StoredBot
from doubloon_tournaments.store.secret import new_secret

SEATS = 4
DISTINCT_GAMES = 300


def fill_store(folder: Path, games: int, bots: int = 8) -> int:
    """Stores a league of four-seat Skull King in `folder`.

    Returns the number of games, which is `games` rounded up to a balanced schedule.
    """
    setup, random, secret = Setup.read("skull-king", SEATS, {}), Random(1), new_secret(1)
    records = [
        _play_random_game(setup, deal_key(secret, deal), random) for deal in range(min(games, DISTINCT_GAMES))
    ]
    thinking = (ThinkingTime(len(records[0].moves) // SEATS, 0.01, 0.001),) * SEATS
    games_per_bot = -(-games * SEATS // bots)
    competition = Competition("league", "Big league", setup, Limits(), {"games_per_bot": games_per_bot})
    folder.mkdir(parents=True, exist_ok=True)
    with Store.create(folder, competition, secret, 1) as store, store.writing():
        store.add_bots(
            StoredBot(bot, f"bot-{bot}", hash=hashlib.sha256(bytes(bot)).hexdigest()) for bot in range(bots)
        )
        store.schedule_segment(1, league_schedule([None] * bots, SEATS, games_per_bot), ())
        [segment] = store.segments()
        store.games.add(
            segment, (PlayedGame(game, random.choice(records), thinking) for game in segment.games)
        )
        store.finish_segment(segment.id, cut_short=False)
        record_published_ratings(store)
    return len(segment.games)


def _play_random_game(setup: Setup, key: bytes, random: Random) -> Record:
    table = Table(setup, Deal(key))
    while not table.game.over:
        table.apply_move(random.choice(table.game.legal_moves))
    return table.record()


if __name__ == "__main__":
    print(f"{fill_store(Path(sys.argv[1]), int(sys.argv[2])):,} games")
