"""Grading for an nbgrader course. Only `course` imports nbgrader, which workers do without."""
