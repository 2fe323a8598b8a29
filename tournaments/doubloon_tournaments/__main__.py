"""`python -m doubloon_tournaments`, for where the `doubloon` command is not on the PATH."""

from doubloon_tournaments.cli import main

main()
