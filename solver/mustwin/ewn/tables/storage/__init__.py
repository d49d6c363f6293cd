"""A table's file: writing, reading and checksums. Outside `tables`: `reader` and `survey`."""
