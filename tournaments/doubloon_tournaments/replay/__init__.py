"""Internal. One finished game: its file, its story, and its decisions put to a bot once more."""
