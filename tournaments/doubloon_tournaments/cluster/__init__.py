"""Internal. Runs sittings on many machines, over Dask distributed. See docs/guides/cluster.md.

On the runner, `pool` sends each job through `scheduler_connection` to `dispatch`. That picks a
`remote_worker` from the `worker_set`, and uploads the `bot_bundles` that it lacks. On a `worker`, the
`worker_agent` takes the bots from its `bundle_cache`, and runs the sitting in a local pool. `messages`
defines what the two send each other.
"""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from doubloon_common.errors import BadInput

if TYPE_CHECKING:
    from doubloon_tournaments.cluster.pool import Cluster

DEFAULT_WAIT_SECONDS = 30.0


def require_extra() -> None:
    """Raises BadInput unless the `cluster` extra is installed. Call it before importing a submodule."""
    if not all(map(find_spec, ("distributed", "cryptography"))):
        raise BadInput(
            "A cluster needs Doubloon's `cluster` extra. "
            'In the folder that Doubloon was installed from, run: pip install ".[cluster]"'
        )


def find_cluster(folder: Path, wait_seconds: float | None = None) -> Cluster:
    """Reads a cluster's folder, without connecting to its scheduler yet."""
    require_extra()
    from doubloon_tournaments.cluster.folder import read_cluster

    found = read_cluster(folder)
    from doubloon_tournaments.cluster.pool import Cluster

    return Cluster(found, DEFAULT_WAIT_SECONDS if wait_seconds is None else wait_seconds)
