"""Users' files of games and of positions, and games as JSON. Neighbours use all of it."""
