"""The sample bots, with a folder for each game and a file for each bot. Only the bots' classes are public."""

from pathlib import Path


def sample_bots(game: str) -> dict[str, Path]:
    """Returns the files of a game's sample bots, by bot name.

    A `_bot` suffix is not part of the name. It exists because a file called random.py would hide the standard
    module from the other bots in its folder.
    """
    files = (Path(__file__).parent / game.replace("-", "_")).glob("[!_]*.py")
    return {file.stem.removesuffix("_bot"): file for file in sorted(files)}
