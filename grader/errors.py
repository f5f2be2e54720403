"""Failures that end a command with one line and an exit status."""


class KitError(Exception):
    """Bad usage or bad input. The message names the cause and, where there is one, the remedy."""

    exit_status = 2


class Unreadable(KitError):
    """A submission that cannot be graded at all. It gets no score, not a zero."""


class Unconfined(KitError):
    """Student code was to be confined, and this system cannot do that."""


class GraderFault(KitError):
    """Something went wrong on the grader's side, so no score can be trusted."""

    exit_status = 3
