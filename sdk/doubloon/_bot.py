"""Pickles that version 0.1 wrote refer to these classes by this module's name."""

from doubloon.internal.events import Forfeited as Forfeited, Result as Result
