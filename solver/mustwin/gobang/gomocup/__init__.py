"""The Gomocup protocol from both ends. Neighbours use `brain` and `manager`."""
