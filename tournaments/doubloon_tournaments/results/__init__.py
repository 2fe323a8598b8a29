"""Internal. What is made of stored games: the standings, JSON and CSV, and the recheck of them all."""
