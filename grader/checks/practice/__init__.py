"""Checks with fixed public inputs. Students receive these."""
