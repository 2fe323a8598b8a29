"""An entrant's tools: a starter bot, a check, a zip to hand in, and a comparison of two versions."""
