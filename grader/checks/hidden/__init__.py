"""Seeded checks and answer keys. Nothing here is released to students."""
