"""Study aids: hints, derivations, charts and the lab."""
