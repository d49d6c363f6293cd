"""The lookup-first player and its opponents. `choose` returns a cell's name."""
