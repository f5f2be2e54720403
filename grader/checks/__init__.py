"""The pytest checks, and the vocabulary they are written in."""
