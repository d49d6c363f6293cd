"""Endgame tables. Outsiders use the modules here, and those that each package below offers."""
