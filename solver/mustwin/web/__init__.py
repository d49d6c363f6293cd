"""The web server and the page's frame, for any game. Games use `server`."""
