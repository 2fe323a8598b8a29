"""Sittings on many machines, over Dask distributed. See docs/cluster.md.

On the runner, `pool` passes each job down the `line` to `dispatch`, which picks a `known_worker` from the
`crew` and sends it the `parcels` that it lacks. On a `worker`, the `station` takes those bots from its
`stock`, and has a local pool hold the sitting. `orders` is what passes between the two.
"""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from doubloon_tournaments.cluster.pool import Cluster

PATIENCE = 30.0


def require_extra() -> None:
    """Call before importing this package's modules."""
    if not all(map(find_spec, ("distributed", "cryptography"))):
        # Not at the top: `doubloon --help` imports this module, and need not load the rules.
        from doubloon_common.errors import BadInput

        raise BadInput(
            "A cluster needs Doubloon's `cluster` extra. "
            'In the folder that Doubloon was installed from, run: pip install ".[cluster]"'
        )


def find_cluster(folder: Path, patience: float | None = None) -> Cluster:
    """Reads its folder, and calls nobody yet."""
    require_extra()
    from doubloon_tournaments.cluster.folder import read_cluster

    found = read_cluster(folder)
    from doubloon_tournaments.cluster.pool import Cluster

    return Cluster(found, PATIENCE if patience is None else patience)
