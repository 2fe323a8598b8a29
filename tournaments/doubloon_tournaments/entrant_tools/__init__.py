"""Internal. An entrant's tools: a starter, a seat against it, a check, a comparison, and a zip to hand in."""
