"""Internal. Games among a few named bots, with no league file: what `match`, `compare` and `check` play."""
