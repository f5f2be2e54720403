"""Grading for an nbgrader course. Workers use `staging`, and so need not import nbgrader."""
