"""Putting a failed trial into words: what happened, why, and what to try."""
