"""Calls together with the results that are accepted for them."""

from grader.probes.probe import Array, Batch, Feature, Practice, Probe, probe, tolerance
from grader.probes.reading import as_numbers, distinct, fits, unpacked

__all__ = [
    "Array",
    "Batch",
    "Feature",
    "Practice",
    "Probe",
    "as_numbers",
    "distinct",
    "fits",
    "probe",
    "tolerance",
    "unpacked",
]
