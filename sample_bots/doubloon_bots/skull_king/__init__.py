"""Sample bots for Skull King."""
