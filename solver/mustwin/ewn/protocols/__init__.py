"""Other programs' ways of playing: Nanjing, NTU and OpenSpiel."""
