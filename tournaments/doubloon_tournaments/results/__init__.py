"""Internal. Computes standings from stored games, exports them as JSON and CSV, and verifies them."""
