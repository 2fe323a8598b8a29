"""Internal. Writes a match or league as web pages. A contest shares the templates. See docs/report.md."""

DEFAULT_REPLAYS = 200
