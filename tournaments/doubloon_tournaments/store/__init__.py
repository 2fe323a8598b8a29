"""A results folder: one SQLite file with every game, and the frozen bots beside it."""

from doubloon_tournaments.store.rows import Amendment, Bot, Event, Stage, StoredGame, StoredSeat
from doubloon_tournaments.store.store import Store

__all__ = ["Amendment", "Bot", "Event", "Stage", "Store", "StoredGame", "StoredSeat"]
