"""Internal. Reads and writes a results folder: one SQLite file with every game, and the frozen bots."""

from doubloon_tournaments.store.rows import (
    Amendment as Amendment,
    Competition as Competition,
    Cut as Cut,
    Look as Look,
    Segment as Segment,
    StoredBot as StoredBot,
    StoredGame as StoredGame,
    StoredSeat as StoredSeat,
)
from doubloon_tournaments.store.store import Store as Store
