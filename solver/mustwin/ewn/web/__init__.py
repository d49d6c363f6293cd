"""The page and the JSON API of `ewn web`."""
