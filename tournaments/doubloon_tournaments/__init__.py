"""Leagues, matches and everything else that an organizer runs."""
