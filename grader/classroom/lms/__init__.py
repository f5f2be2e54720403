"""Reading what Canvas, Moodle and nbgrader hand over, and writing what they take back."""
