"""Internal. Starter kits: a folder for each language. A subfolder named after a game is for it alone."""

from pathlib import Path

LANGUAGES = ("python", "node")
_HERE = Path(__file__).parent


def languages_for(game: str) -> list[str]:
    return [language for language in LANGUAGES if _own_folder(game, language).is_dir()]


def starter_files(game: str, language: str) -> dict[str, Path]:
    """The kit's files, by the paths that they get in a new bot's folder."""
    folders = _HERE / language, _own_folder(game, language)
    files = {file.name: file for folder in folders for file in folder.glob("[!.]*") if file.is_file()}
    if language != "python":
        protocol = _protocol_folder()
        files |= {
            f"proto/{file.relative_to(protocol).as_posix()}": file for file in protocol.rglob("*.proto")
        }
    return dict(sorted(files.items()))


def _own_folder(game: str, language: str) -> Path:
    return _HERE / language / game.replace("-", "_")


def _protocol_folder() -> Path:
    """A wheel has a copy here. An editable install has the checkout's own."""
    packaged = _HERE / "proto"
    return packaged if packaged.is_dir() else _HERE.parents[2] / "proto"
