"""Internal. The starter kits that `doubloon new` copies, with a folder for each language.

The files in a language's folder are for every game, and those in a subfolder are for that game only.
"""

from pathlib import Path

LANGUAGES = ("python", "node", "cpp", "rust", "java")
_KITS_FOLDER = Path(__file__).parent


def languages_for(game: str) -> list[str]:
    """Returns the languages that have a starter kit for the game."""
    return [language for language in LANGUAGES if _game_folder(game, language).is_dir()]


def starter_files(game: str, language: str) -> dict[str, Path]:
    """Returns the kit's files, by the paths that they will have in the new bot's folder."""
    folders = _KITS_FOLDER / language, _game_folder(game, language)
    files = {file.name: file for folder in folders for file in folder.glob("[!.]*") if file.is_file()}
    if language == "node":
        proto = _protocol_folder()
        files |= {f"proto/{file.relative_to(proto).as_posix()}": file for file in proto.rglob("*.proto")}
    return dict(sorted(files.items()))


def _game_folder(game: str, language: str) -> Path:
    return _KITS_FOLDER / language / game.replace("-", "_")


def _protocol_folder() -> Path:
    """Returns the folder of .proto files: the wheel's copy, or the checkout's in an editable install."""
    packaged = _KITS_FOLDER / "proto"
    return packaged if packaged.is_dir() else _KITS_FOLDER.parents[2] / "proto"
