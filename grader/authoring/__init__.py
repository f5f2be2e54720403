"""Stubs, the notebook, the release and the audit."""
