"""Internal. A results folder: one SQLite file with every game, and the frozen bots beside it."""

from doubloon_tournaments.store.rows import (
    Amendment as Amendment,
    Bot as Bot,
    Event as Event,
    Stage as Stage,
    StoredGame as StoredGame,
    StoredSeat as StoredSeat,
)
from doubloon_tournaments.store.store import Store as Store
