"""A match or league as web pages: a static site, or single pages for a server. See docs/report.md."""
