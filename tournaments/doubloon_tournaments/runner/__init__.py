"""Internal. Plays a schedule: its games are divided into sittings, which a pool of workers runs."""
