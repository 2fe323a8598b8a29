"""Sittings on many machines, over Dask distributed. See docs/cluster.md."""

from importlib.util import find_spec

from doubloon_rules.errors import BadInput


def require_extra() -> None:
    """Call before importing this package's modules."""
    if not all(map(find_spec, ("distributed", "cryptography"))):
        raise BadInput(
            "A cluster needs Doubloon's `cluster` extra. "
            'In the folder that Doubloon was installed from, run: pip install ".[cluster]"'
        )
