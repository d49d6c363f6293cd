"""Looking positions up. Outside `tables`: `api`, `for_search` and `lookup`."""
