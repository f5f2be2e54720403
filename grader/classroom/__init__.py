"""Grading many submissions: LMS downloads, gradebooks and nbgrader courses."""
