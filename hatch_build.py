"""Records which source files an editable install consists of.

A contest serves the Doubloon that it runs as a wheel. Where git cannot list the files for that, as in an
unpacked sdist, doubloon_tournaments/contest/distribution.py reads this list.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ListSources(BuildHookInterface):
    """Adds extra_metadata/sources.txt to the metadata of an editable install."""

    def initialize(self, version, build_data):
        if version == "editable":
            files = self.build_config.builder.recurse_included_files()
            paths = (Path(file.path).relative_to(self.root).as_posix() for file in files)
            self._folder = TemporaryDirectory()
            sources = Path(self._folder.name, "sources.txt")
            sources.write_text("\n".join(paths), encoding="utf-8")
            build_data["extra_metadata"][str(sources)] = sources.name
