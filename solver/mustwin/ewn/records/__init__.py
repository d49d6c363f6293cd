"""Game records in the format of the Chinese university contest."""
