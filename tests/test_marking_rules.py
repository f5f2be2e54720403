"""The edges of the rules in the manual, each shown by an answer on either side of it."""

import contextlib
import os
import subprocess
import sys

import pytest
from support import QUICK, by_id, edit, grade, kit_copy, linux_only, returning, solved


def test_an_answer_for_the_default_parameter_only_earns_30_per_cent(kit):
    result = kit.returning("leaky_relu", "np.where(z > 0, z, 0.01 * z)")
    assert result.score == pytest.approx(0.3 * result.max_score)


@pytest.mark.parametrize(("error", "score"), [(0.0009, 6), (-0.0009, 6), (0.0011, 0), (-0.0011, 0)])
def test_a_number_must_be_within_a_thousandth(kit, error, score):
    keys = {
        "q1": "1 / (1 + np.exp([0, -2, 2]))",
        "q2": "-np.log(0.9)",
        "q3": "-np.log(0.1)",
    }
    answers = {name: returning(name, f"{key} + {error}") for name, key in keys.items()}
    results = by_id(kit.with_answers(**answers))
    assert [results[name].score for name in keys] == [score] * 3


@pytest.mark.parametrize(("error", "status"), [(0.8e-6, "passed"), (1.3e-6, "failed")])
def test_a_value_must_be_within_a_millionth_of_its_size(kit, error, status):
    results = by_id(
        kit.with_answers(
            linear=returning("linear", f"z * (1 + {error})"),
            weighted_input=returning("weighted_input", f"(x @ weights + bias) * (1 + {error})"),
        )
    )
    assert (results["linear"].status, results["weighted_input"].status) == (status, status)


def test_a_gradient_step_is_also_tried_at_hidden_inputs(kit):
    # Only numbers that were drawn at random have so many digits.
    code = """
        def gradient_step(x, y_true, weights, bias, learning_rate):
            rate = learning_rate if np.array_equal(np.round(weights, 6), weights) else 0
            errors = 1 / (1 + np.exp(-(x @ weights + bias))) - y_true
            return weights - rate * errors @ x / len(x), bias - rate * errors.mean()
    """
    result = kit.result("gradient_step", code)
    assert result.score == 0 and "gradient_step(" not in result.message


@pytest.mark.parametrize(
    ("name", "expression"),
    [("tanh", "np.tanh(z)"), ("sigmoid_derivative", "(1 - np.tanh(z / 2) ** 2) / 4")],
)
def test_symmetry_is_checked(kit, name, expression):
    """The answer is wrong, though in range, only at the mirror image of earlier random inputs."""
    code = f"""
        seen = []
        def {name}(z):
            is_random = not np.array_equal(np.round(z, 8), z)
            is_mirrored = is_random and any(np.array_equal(-z, each) for each in seen)
            seen.append(np.copy(z))
            return {expression} * (0.9 if is_mirrored else 1)
    """
    assert kit.result(name, code).score == 0
    assert kit.result(name, code.replace("0.9", "1")).status == "passed"


@linux_only
def test_waiting_for_a_core_is_not_charged(kit):
    """The call needs half of its limit in CPU time, and gets a fifth of a core."""
    code = """
        import time
        done = []
        def linear(z):
            until = time.process_time() + 0.4
            while not done and time.process_time() < until:
                pass
            done.append(True)
            return z
    """
    core = {min(os.sched_getaffinity(0))}
    course = kit.folder / "course.toml"
    course.write_text("[limits]\ncall_seconds = 0.8\n")
    words = ("run", kit.solved(linear=code), "--only", "linear", "--course", course)
    on_that_core = {"preexec_fn": lambda: os.sched_setaffinity(0, core)}
    # The rivals wait for the grader's start, which would otherwise be slow too.
    rival = "import time\ntime.sleep(0.3)\nwhile time.process_time() < 20: pass"
    with contextlib.ExitStack() as stack:
        for _ in range(4):
            process = subprocess.Popen(
                [sys.executable, "-c", rival], start_new_session=True, **on_that_core
            )
            stack.enter_context(process)
            stack.callback(process.kill)
        grade(*words, "--fail-under", "2", **on_that_core)


@linux_only
def test_waiting_behind_its_own_threads_is_charged(kit):
    """The call needs half of its limit in CPU time, and its threads leave it a tenth of a core."""
    code = """
        import hashlib, os, threading, time
        done = []
        def linear(z):
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
            until, endless = time.thread_time() + 0.2, ("sha256", b"", b"", 10**9)
            for _ in range(0 if done else 9):
                threading.Thread(target=hashlib.pbkdf2_hmac, args=endless).start()
            while not done and time.thread_time() < until:
                pass
            done.append(True)
            return z
    """
    assert by_id(kit.with_answers(QUICK, linear=code))["linear"].mistakes == ["timeout"]


@linux_only
def test_a_class_is_graded_anew_by_a_changed_kit(tmp_path):
    env = kit_copy(tmp_path / "kit")
    solved(tmp_path / "in/student")
    words = ("class", tmp_path / "in", "--output", tmp_path / "out")
    grade(*words, env=env)
    assert "1 unchanged" in grade(*words, env=env).stdout
    edit(tmp_path / "kit/grader/results.py", "\n\n\n", "\n\n\nCHANGED = True\n\n\n")
    assert "unchanged" not in grade(*words, env=env).stdout
