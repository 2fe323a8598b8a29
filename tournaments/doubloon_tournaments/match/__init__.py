"""Internal. Plays games among a few bots with no league file, for `match`, `compare` and `check`."""
