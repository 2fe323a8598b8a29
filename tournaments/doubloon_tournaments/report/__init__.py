"""Internal. Writes a match or league as web pages. A contest shares the templates.

See docs/reference/report.md.
"""

DEFAULT_REPLAYS = 200
