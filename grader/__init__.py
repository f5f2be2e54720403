"""Auto-graded exercises on activation and loss functions."""
