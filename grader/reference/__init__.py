"""What SymPy derives from the formulas: derivatives, values and likely mistakes."""
