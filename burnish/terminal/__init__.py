"""Progress and results as text for a terminal."""
