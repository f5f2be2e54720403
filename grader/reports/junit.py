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


def render(report: Report) -> str:
    suites = Element("testsuites", _counts(report.exercises), name=report.title)
    for section in report.sections:
        suite = SubElement(suites, "testsuite", _counts(section.exercises), name=section.id)
        for exercise in section.exercises:
            case = SubElement(suite, "testcase", classname=section.id, name=exercise.id)
            properties = SubElement(case, "properties")
            for name in ("score", "max_score"):
                SubElement(properties, "property", name=name, value=str(getattr(exercise, name)))
            if outcome := _OUTCOMES.get(exercise.status):
                detail = SubElement(case, outcome, message=exercise.message.partition("\n")[0])
                detail.text = f"{exercise.location}\n{exercise.message}".strip()
    indent(suites)
    document: bytes = tostring(suites, encoding="us-ascii", xml_declaration=True)
    return document.decode() + "\n"


def _counts(exercises: list[ExerciseResult]) -> dict[str, str]:
    outcomes = [_OUTCOMES.get(exercise.status) for exercise in exercises]
    names = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    counts = {name: str(outcomes.count(outcome)) for name, outcome in names.items()}
    return {"tests": str(len(outcomes))} | counts
