"""A retrograde pass over all that can follow from one position. Neighbours use `retrograde`."""
