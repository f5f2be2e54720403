"""Courses of one formula each, for the tests of explanations and charts."""

import tempfile
import tomllib
from functools import cache
from pathlib import Path

from course_folders import NONE, solution, written

from grader.course import load_course

_ERRORS = 'inputs = { y_true = "real", y_pred = "real" }\n'
_NO_SLOPE = "derivative = false\n"


def _inputs(**domains):
    return "".join(f'inputs.{name} = "{domain}"\n' for name, domain in domains.items())


def _parameter(name, default, low, high):
    return f"parameters.{name} = {{ default = {default}, low = {low}, high = {high} }}\n"


FORMULAS = {
    "gelu": ["z*(1 + erf(z/sqrt(2)))/2"],
    "selu": ["1.0507009873554805*Piecewise((z, z > 0), (1.6732632423543772*(exp(z) - 1), True))"],
    "hard_tanh": ["Max(-1, Min(1, z))"],
    "clipped": [
        "Piecewise((low, z < low), (z, z <= high), (high, True))",
        _parameter("low", 0.0, -3.0, 0.0),
        _parameter("high", 6.0, 1.0, 8.0),
    ],
    "shrink": ["Piecewise((z, Abs(z) > 0.5), (0, True))"],
    "mish": ["z*tanh(log(1 + exp(z)))"],
    "swish": ["z/(1 + exp(-beta*z))", _parameter("beta", 2.0, 1.0, 3.0)],
    "softsign": ["x/(1 + Abs(x))", _inputs(x="real")],
    "root": ["sqrt(x)", _inputs(x="positive")],
    "self_power": ["x**x", _inputs(x="positive")],
    "gated": ["a/(1 + exp(-b))", 'variable = "b"\n', _inputs(a="real", b="real")],
    "log_softmax": ["z - log(Total(exp(z)))"],
    "log_sum_exp": ["log(Total(exp(z)))"],
    "huber": [
        "Mean(Piecewise(((y_true - y_pred)**2/2, Abs(y_true - y_pred) <= delta),"
        " (delta*(Abs(y_true - y_pred) - delta/2), True)))",
        _ERRORS,
        _parameter("delta", 1.0, 0.3, 3.0),
    ],
    "hinge": ["Mean(Max(0, 1 - y_true*y_pred))", _inputs(y_true="sign", y_pred="real")],
    "from_logits": [
        "Mean(-y_true*log(1/(1 + exp(-z))) - (1 - y_true)*log(1 - 1/(1 + exp(-z))))",
        _inputs(y_true="label", z="real"),
    ],
    "focal": [
        "Mean(-y_true*(1 - p)**gamma*log(p) - (1 - y_true)*p**gamma*log(1 - p))",
        _inputs(y_true="label", p="probability"),
        _parameter("gamma", 2.0, 0.5, 5.0),
    ],
    "divergence": [
        "Mean(Total(y_true*log(y_true/y_pred)))",
        _inputs(y_true="distribution", y_pred="distribution"),
    ],
    "cross_entropy": [
        "Mean(-Total(y_true*(z - log(Total(exp(z))))))",
        _inputs(y_true="one-hot", z="real"),
    ],
    "log_cosh": ["Mean(log(cosh(y_pred - y_true)))", _ERRORS],
    "quantile": [
        "Mean(Max(q*(y_true - y_pred), (q - 1)*(y_true - y_pred)))",
        _ERRORS,
        _parameter("q", 0.9, 0.1, 0.9),
    ],
    "rmse": ["sqrt(Mean((y_true - y_pred)**2))", _ERRORS, _NO_SLOPE],
    "r_squared": [
        "1 - Mean((y_true - y_pred)**2)/Mean((y_true - Mean(y_true))**2)",
        _ERRORS,
        _NO_SLOPE,
    ],
    "sine": ["sin(z)"],
    "pole": ["1/(z**2 - 2)"],
    "tower": ["exp(exp(exp(z)))"],
    "growing_wave": ["z*sin(z)"],
    "far_bump": ["exp(-(z - 100)**2)"],
    "stairs": ["floor(z)", _NO_SLOPE],
}


def write_course(folder, *names):
    text, solutions = NONE, ""
    for name in names:
        expression, *rest = FORMULAS[name]
        text += f'[formulas.{name}]\nexpression = "{expression}"\n{"".join(rest)}'
        entry = tomllib.loads(text)["formulas"][name]
        arguments = ", ".join([*entry.get("inputs", "z"), *entry.get("parameters", ())])
        slope = "jacobian" if "Total" in expression and "Mean" not in expression else "derivative"
        for function in [name] if _NO_SLOPE in rest else [name, f"{name}_{slope}"]:
            solutions += solution(f"{function}({arguments})", "return 0")
    return written(folder, {"course.toml": text, "solutions/own.py": solutions})


@cache
def course_with(*names):
    with tempfile.TemporaryDirectory() as folder:
        return load_course(write_course(Path(folder), *names))
