"""Study aids: hints, explanations, charts and the lab. Students get all of it: no keys here."""
