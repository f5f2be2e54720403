"""Seeded property tests of the two parsers of untrusted input."""

import ast
import importlib
import inspect
import io
import json
import struct
from types import CodeType

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from support import ROOT

from grader.sandbox.blocks import split
from grader.sandbox.wire import Malformed, Message, Writer

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
SOURCE = (ROOT / "solutions/activations.py").read_text("utf-8")
FUNCTIONS = [node for node in ast.parse(SOURCE).body if isinstance(node, ast.FunctionDef)]

plain = st.recursive(
    st.none()
    | st.text(max_size=9)
    | arrays(float, array_shapes(min_dims=0, min_side=0, max_side=3)),
    lambda items: (
        st.lists(items, max_size=3) | st.dictionaries(st.text(max_size=3), items, max_size=3)
    ),
    max_leaves=5,
)
nodes = st.recursive(
    st.none()
    | st.integers()
    | st.floats()
    | st.sampled_from(["f", "i 2", "f 0 3", "f -1", "f 999999 0", "text", "list", "dict", "other"]),
    lambda items: st.lists(items, max_size=5) | st.dictionaries(st.text(max_size=1), items),
)


def read_value(frame):
    message = Message.read(io.BytesIO(frame))
    return message.decode(message.header.get("value"))


def is_plain(value):
    if isinstance(value, (list, dict)):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, (str, tuple)) or value.dtype == float


@seeded
@given(plain)
def test_plain_data_arrives_unchanged(value):
    writer = Writer()
    np.testing.assert_equal(read_value(writer.frame({"value": writer.encode(value)})), value)


@seeded
@given(nodes, st.binary(max_size=40), st.integers(0, 200), st.binary(max_size=3))
def test_any_message_gives_plain_data_or_is_refused(node, data, at, damage):
    header = json.dumps({"value": node}).encode()
    frame = struct.pack("<II", len(header), len(data)) + header + data
    try:
        value = read_value(frame[:at] + damage + frame[at + len(damage) :])
    except (Malformed, EOFError):
        value = None
    assert is_plain(value)


@seeded
@given(st.lists(st.sampled_from([*"\n\n\n ([)]#\\@\t\0'", '"""', "def f():", "x = 1", "else:"])))
def test_blocks_cover_any_source_once(pieces):
    source = "".join(pieces)
    blocks = list(split("s.py", source))
    assert "".join(block.text for block in blocks) == source
    assert all(source.split("\n")[b.line - 1] == b.text.split("\n")[0] for b in blocks)


@seeded
@given(st.sampled_from(FUNCTIONS), st.data(), st.sampled_from([*"([{)'\":$ ", '"""', "\\"]))
def test_damage_to_one_function_spares_the_others(function, data, stray):
    lines = SOURCE.split("\n")
    row = data.draw(st.integers(function.lineno - 1, function.end_lineno - 1))
    column = data.draw(st.integers(0, len(lines[row])))
    lines[row] = lines[row][:column] + stray + lines[row][column:]
    whole = {b.defines for b in split("s.py", "\n".join(lines)) if isinstance(b.code, CodeType)}
    assert whole >= {other.name for other in FUNCTIONS if other is not function}


@pytest.mark.parametrize("module", ["argparse", "dataclasses", "doctest", "statistics", "typing"])
def test_valid_source_is_cut_only_between_statements(module):
    source = inspect.getsource(importlib.import_module(module))
    blocks = list(split("s.py", source))
    statements = [ast.dump(node) for block in blocks for node in ast.parse(block.text).body]
    assert statements == [ast.dump(node) for node in ast.parse(source).body]
