"""Players, and the game as the arena sees it."""
