"""Study aids: hints, derivations, charts and the lab. Students get all of it: no keys here."""

HINT_LEVELS = 3
