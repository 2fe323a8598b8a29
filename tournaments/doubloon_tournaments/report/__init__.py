"""Internal. A match or league as web pages: a static site, or pages for a server. See docs/report.md."""
