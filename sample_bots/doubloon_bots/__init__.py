"""Sample bots: a folder for each game, and in it a file for each bot. Only the bots' classes are public."""

from pathlib import Path


def sample_bots(game: str) -> dict[str, Path]:
    """A game's sample bots by name. A file called random.py would hide the standard module from its
    neighbours, so a name may have `_bot` after it."""
    files = (Path(__file__).parent / game.replace("-", "_")).glob("[!_]*.py")
    return {file.stem.removesuffix("_bot"): file for file in sorted(files)}
