"""Internal. How each game is shown: as terminal text, as viewer frames and as statistics."""
