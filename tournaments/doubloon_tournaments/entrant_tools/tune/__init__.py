"""Internal. Searches for the parameters with which a bot plays best."""
