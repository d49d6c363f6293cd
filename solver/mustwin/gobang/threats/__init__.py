"""The compiled threat search. It knows an attacker and a defender, and no colours."""
