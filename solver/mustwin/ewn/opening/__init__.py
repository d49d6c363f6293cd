"""The set-up game and the opening book. All their values are estimates."""
