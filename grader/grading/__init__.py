"""Running the checks on a submission, and scoring and explaining the outcome."""
