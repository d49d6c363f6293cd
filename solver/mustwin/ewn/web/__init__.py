"""EWN's routes and views for the web server, and the feed of matches. `cli` uses all of it."""
