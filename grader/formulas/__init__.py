"""What SymPy derives from a formula. None of this is released to students."""
