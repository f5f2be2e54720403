"""The report as JUnit XML: a suite for each section and a case for each exercise."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.results import ExerciseResult, Report

_OUTCOMES = {
    "partial": "failure",
    "failed": "failure",
    "not_started": "failure",
    "error": "error",
    "pending": "skipped",
}
# Exercises are not timed, but some readers show NaN without this.
_UNTIMED = {"time": "0"}


def render(report: Report) -> str:
    """Only what the schema of Jenkins's xUnit plugin allows."""
    suites = Element("testsuites", _totals(report.exercises), name=report.title)
    for section in report.sections:
        pending = sum(exercise.status == "pending" for exercise in section.exercises)
        suite = SubElement(
            suites, "testsuite", _totals(section.exercises), name=section.id, skipped=str(pending)
        )
        properties = SubElement(suite, "properties")
        for exercise in section.exercises:
            for name in ("score", "max_score"):
                value = str(getattr(exercise, name))
                SubElement(properties, "property", name=f"{exercise.id}.{name}", value=value)
            case = SubElement(suite, "testcase", _UNTIMED, classname=section.id, name=exercise.id)
            if outcome := _OUTCOMES.get(exercise.status):
                summary = exercise.message.partition("\n")[0]
                if exercise.status == "pending" and report.hidden_checks:
                    summary = "Not marked yet: this waits for a marker."
                detail = SubElement(case, outcome, message=summary)
                detail.text = f"{exercise.location}\n{exercise.message}".strip()
    indent(suites)
    document: bytes = tostring(suites, encoding="us-ascii", xml_declaration=True)
    return document.decode() + "\n"


def _totals(exercises: list[ExerciseResult]) -> dict[str, str]:
    outcomes = [_OUTCOMES.get(exercise.status) for exercise in exercises]
    counts = {f"{outcome}s": str(outcomes.count(outcome)) for outcome in ("failure", "error")}
    return {"tests": str(len(outcomes))} | counts | _UNTIMED
