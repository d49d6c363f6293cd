"""Games and puzzles as people and other programs write them.

Neighbours use `files`, `record`, `puzzle_file` and `psq`.
"""
