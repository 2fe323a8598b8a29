"""Internal. The one way to play games: a schedule is cut into sittings, which a pool of workers holds."""
