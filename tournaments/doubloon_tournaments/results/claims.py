"""The stored facts that cannot be derived from the secret, such as which bots are house bots.

`verify` checks that they agree with the rest of the file, and lists them for the reader to compare with what
the organizer announced.
"""

from __future__ import annotations

from collections.abc import Iterator

from doubloon_tournaments.store import Store


def contradictions(store: Store) -> Iterator[str]:
    """Yields a sentence for each such fact that the rest of the file rules out."""
    yield from _early_commitment_contradictions(store)
    yield from _house_bot_contradictions(store)
    for segment in store.segments():
        if segment.schedule and segment.schedule.shared_deals != (store.competition.kind == "grade"):
            yield f"Segment {segment.id} must give all tables the same deals in a grading, and only there."


def taken_on_trust(store: Store) -> list[str]:
    """Returns a sentence for each kind of fact that nothing in the file can prove."""
    trusted = []
    if any(segment.committed_early for segment in store.segments()):
        trusted.append("That the deals were committed before the bots were in. Compare the announced hash.")
    if store.competition.kind == "league":
        names = ", ".join(str(bot.name) for bot in store.bots() if bot.house) or "none"
        trusted.append(f"Which bots are house bots, and so take no rank: {names}.")
        trusted.append("The bots' names and owners, which bots failed to start, and the amendments' reasons.")
    if store.replays.amendments():
        trusted.append("That the games that were played again were played no more often than is stored.")
    if any(amendment.details.get("last_game", 0) is None for amendment in store.amendments()):
        trusted.append("The standings from before an amendment to a league that was unfinished.")
    trusted.append("That each move and fault was the bot's own. `doubloon replay --bot` asks a bot again.")
    trusted.append("The settings, the sandbox's protections, and every date and measured time.")
    return trusted


def _early_commitment_contradictions(store: Store) -> Iterator[str]:
    late_entries = {bot.segment for bot in store.bots()} - {1}
    for segment in store.segments():
        if not segment.committed_early:
            continue
        claim = f"Segment {segment.id} is marked as committed before the bots were in"
        if store.competition.kind != "league":
            yield f"{claim}, which only a league can be."
        if segment.seed is not None:
            yield f"{claim}, but it has a seed."
        if segment.id in late_entries:
            yield f"{claim}, but it is a late entry."
        if segment.started_at is not None and segment.committed_at > segment.started_at:
            yield f"{claim}, but it started before the time of its commitment."


def _house_bot_contradictions(store: Store) -> Iterator[str]:
    # A download and a ladder's league do not have this setting.
    named = store.competition.settings.get("named_bots")
    house = [bot for bot in store.bots() if bot.house]
    for bot in house:
        claim = f"{bot.name} is marked as a house bot"
        if store.competition.kind not in ("league", "grade"):
            yield f"{claim}, which only a league has."
        if bot.segment == 1 and named is not None and bot.name not in named:
            yield f"{claim}, but it was entered as a submission."
        if all(other.segment != 1 for other in house):
            yield f"{claim}, but it is a late entry, and the league began with no house bot."
