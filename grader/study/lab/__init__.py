"""Experiments that are run with a student's own functions. A course's lab/*.py import these."""

from grader.study.lab.findings import Chart, Experiment, Findings, Topic
from grader.study.lab.functions import Halted, LeftOut, StudentFunctions

__all__ = ["Chart", "Experiment", "Findings", "Halted", "LeftOut", "StudentFunctions", "Topic"]
