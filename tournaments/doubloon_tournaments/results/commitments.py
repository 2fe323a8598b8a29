"""The published commitments to a competition's deals, and the rule for when their secrets are revealed."""

from __future__ import annotations

from dataclasses import dataclass

from doubloon_tournaments.store import Store


@dataclass(frozen=True)
class Commitment:
    """The commitment to the deals of the planned stages, of a late entry, or of a stage added afterwards."""

    hash: str
    made_at: str
    before_entries: bool
    seed: int | None
    """The seed, if one was used. Anyone can guess a seed, so such results count as practice."""
    secret: str | None
    """The secret in hexadecimal, or None until its games and all the planned stages have ended."""
    protections: tuple[str, ...]
    """The sandbox protections that were in force for all of its games."""
    stage: int
    """The first stage whose deals it binds."""


def commitments_of(store: Store) -> list[Commitment]:
    """Returns the commitments, oldest first. This is the only place that reveals a secret as text."""
    segments = store.segments()
    planned = [segment for segment in segments if segment.cut and not segment.cut.added]
    all_ended = sum(bool(segment.finished_at) for segment in planned) == len(store.competition.stages)
    commitments = []
    for segment in segments:
        if segment in planned:
            continue
        sharing = planned if segment.id == 1 else []
        commitments.append(
            Commitment(
                hash=segment.commitment,
                made_at=segment.committed_at,
                before_entries=segment.committed_early,
                seed=segment.seed,
                secret=segment.secret.hex() if segment.finished_at and all_ended else None,
                protections=tuple(
                    name for name in segment.protections if all(name in one.protections for one in sharing)
                ),
                stage=segment.stage,
            )
        )
    return commitments
