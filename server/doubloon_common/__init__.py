"""Internal. Errors, formatting and operating-system helpers that the other packages share."""
