"""Checks with inputs that are drawn from the seed. Nothing here is released to students."""
