"""Grading a submission: choosing its answers, trying them, and scoring."""
