"""The compiled threat search, VCF and VCT. It knows an attacker and a defender, and no colours.

Neighbours use `searcher` and `strategy`; compiled players also `board`, `moves`, `vcf`, `ordering`.
"""
