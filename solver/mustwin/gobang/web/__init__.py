"""Gobang's routes and views for the web server. `cli` uses `routes`."""
