"""Internal. A contest in one folder: entrants, submissions, a ladder and finals.

See docs/guides/contests.md.
"""
