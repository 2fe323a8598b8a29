"""The folder of a tuning: a file of its settings, and a results folder for each match."""

from __future__ import annotations

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_tournaments.store.folder import check_unused, claim_folder, locked

KIND = "tune"
SETTINGS_FILE = "tune.json"
FORMAT = 1


@contextmanager
def open_folder(out: Path | None, settings: dict[str, Any]) -> Iterator[tuple[Path, int]]:
    """Yields the locked folder of a tuning with these settings, and the seed of its optimiser.

    The folder is new, or holds the same tuning. Raises BadInput if it holds anything else.
    """
    if out is not None and (out / SETTINGS_FILE).is_file():
        with locked(out):
            yield out, _check_unchanged(out / SETTINGS_FILE, settings)
        return
    if out is not None:
        check_unused(out)
    with claim_folder(out, KIND) as folder:
        seed = secrets.randbits(32) if settings["--seed"] is None else settings["--seed"] % 2**32
        content = {"format": FORMAT, "optimiser_seed": seed, "settings": settings}
        (folder / SETTINGS_FILE).write_text(json.dumps(content, indent=2), encoding="utf-8")
        try:
            yield folder, seed
        finally:
            # If no match began, as after a failed build, the folder must stay usable for the edited bot.
            if not any(item.is_dir() for item in folder.iterdir()):
                (folder / SETTINGS_FILE).unlink()


def _check_unchanged(file: Path, settings: dict[str, Any]) -> int:
    """Returns the optimiser's seed. Raises BadInput unless the file has these settings."""
    try:
        content = json.loads(file.read_bytes())
        if content["format"] > FORMAT:
            raise BadInput(f"{file} is from a later release of Doubloon. Upgrade, or choose another --out.")
        stored, seed = dict(content["settings"]), int(content["optimiser_seed"]) % 2**32
    except BadInput:
        raise
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        raise BadInput(f"{file} is damaged. Restore it from a copy, or choose another --out.") from None
    differences = [
        f"{key} was {json.dumps(stored.get(key))}, and is now {json.dumps(value)}"
        for key, value in json.loads(json.dumps(settings)).items()
        if stored.get(key) != value
    ]
    if differences:
        raise BadInput(
            f"{file.parent} holds a tuning with other settings: {'; '.join(differences)}.\n"
            "Undo that to resume it, or choose another --out."
        )
    return seed
