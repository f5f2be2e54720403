"""The exercises, their formulas and their points."""
