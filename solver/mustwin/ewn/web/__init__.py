"""EWN's routes and views for the web server, and the feed of matches that it shows."""
