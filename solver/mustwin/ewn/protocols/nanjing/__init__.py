"""The Nanjing course's protocol over TCP, as a client and as a server. `cli` uses all of it."""
