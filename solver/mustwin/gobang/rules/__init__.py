"""Boards, positions, renju and .psq records, written plainly. Neighbours use all but `renju`."""
