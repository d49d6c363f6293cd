"""The set-up game and the book: all estimates. Neighbours use `files`, `setup_table`, `builder`."""
