"""Looking positions up. Outside `tables`: `api`, `plain`, `for_search` and `lookup`."""
