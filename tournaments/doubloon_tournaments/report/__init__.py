"""Internal. A match or league as web pages, whose templates a contest shares. See docs/report.md."""

USUAL_REPLAYS = 200
