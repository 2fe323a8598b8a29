"""Internal. The contest's server. Only this package needs the `contest` extra."""
