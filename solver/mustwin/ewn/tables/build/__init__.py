"""The retrograde builder. Neighbours use `builder` and `plan`."""
