"""Internal. Reads the text, TOML and CSV files that users write, however their editor saved them."""
