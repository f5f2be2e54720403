"""Running student code in a confined child process."""
