"""Other programs' ways of playing: Nanjing, NTU and OpenSpiel. Neighbours use all of it."""
