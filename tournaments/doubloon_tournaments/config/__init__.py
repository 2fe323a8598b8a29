"""Internal. The settings that leagues, matches and contests share: names, limits and rules."""
