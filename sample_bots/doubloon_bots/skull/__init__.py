"""Sample bots for Skull."""
