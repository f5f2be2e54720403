"""Experiments that are run with a student's own functions."""
