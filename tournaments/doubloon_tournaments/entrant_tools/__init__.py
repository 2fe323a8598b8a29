"""Internal. Tools for an entrant: create a bot, play against it, check it, compare versions and pack it."""
