"""Writes stored decisions to a file of NumPy arrays."""

from __future__ import annotations

from array import array
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from doubloon_common.errors import BadInput
from doubloon_rules.batch import Encoding
from doubloon_tournaments.files.atomic import replacing
from doubloon_tournaments.results.decisions import read_decisions
from doubloon_tournaments.store import Store


def write_dataset(store: Store, file: Path, bot: str | None) -> int:
    """Writes the decisions of one bot, or of all, and returns their number. Raises BadInput if it is 0."""
    if file.suffix.lower() != ".npz" or not file.parent.is_dir() or file.is_dir():
        raise BadInput(f"--out must name a .npz file in a folder that exists, such as games.npz, not {file}.")
    try:
        # This writes what `np.savez_compressed` does, at a level of compression that is much faster.
        with replacing(file) as output, ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            arrays = _read_arrays(store, bot)
            for name, values in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, values)
    except PermissionError as error:
        raise BadInput(f"Cannot write {file}: {error.strerror}. Choose another --out.") from None
    return len(arrays["actions"])


def _read_arrays(store: Store, bot: str | None) -> dict[str, Any]:
    encoding = Encoding(store.competition.setup.ruleset)
    # These buffers grow in place, so the memory that is needed is that of the arrays themselves.
    observations, legal, numbers = bytearray(), bytearray(), array("i")
    for decision in read_decisions(store, bot):
        view = decision.view
        observations += encoding.encode(view).data
        legal += encoding.legal(view).data
        action = encoding.action_of(view, decision.move)
        numbers.extend((action, decision.game_id, view.seat, decision.score, decision.place))
    if not numbers:
        raise BadInput(
            f"{store.folder} has no decision of {bot or 'any bot'}. `doubloon games` lists its games."
        )
    actions, game_ids, seats, scores, places = np.frombuffer(numbers, np.intc).reshape(-1, 5).T
    return {
        "observations": np.frombuffer(observations, np.int8).reshape(len(actions), -1),
        "legal": np.frombuffer(legal, bool).reshape(len(actions), -1),
        "actions": actions,
        "game_ids": game_ids,
        "seats": seats,
        "scores": scores,
        "places": places,
        "encoding_version": encoding.version,
    }
