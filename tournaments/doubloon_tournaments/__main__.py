"""Runs the command line as `python -m doubloon_tournaments`, for when `doubloon` is not on the PATH."""

from doubloon_tournaments.cli import main

main()
