"""Estimates: the network, the race table and playouts. Neighbours use all but `features`."""
