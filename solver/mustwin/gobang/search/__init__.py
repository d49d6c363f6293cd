"""The search that the network steers, for the player and the prover."""
