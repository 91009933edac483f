import json
import random

import pytest
import tellwhy
from hypothesis import given
from hypothesis import strategies as st
from support import PACKAGE
from tellwhy._canonical import canonical

VECTORS = json.loads((PACKAGE.parent / "prompt-hashes.json").read_text())["vectors"]

scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8)


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_vector(vector):
    assert tellwhy.prompt_hash(vector["messages"]) == vector["hash"]


def test_the_server_finds_the_same_prompts_equal(server):
    """Each vector goes as the provider's JSON, through `inference`, and as its canonical text."""
    with tellwhy.request() as request:
        for vector in VECTORS:
            plain = [{"role": message["role"], "content": message["text"]} for message in vector["canonical"]]
            for messages in (vector["messages"], plain):
                with tellwhy.inference("m", sample_group=vector["hash"]) as call:
                    call.set({"gen_ai.input.messages": messages})
            tellwhy.inference("m", vector["messages"], sample_group=vector["hash"]).end()
    calls = server.spans(request.trace_id)[1:]
    pairs = {(call["attributes"]["sample_group"], call["prompt_hash"]) for call in calls}
    assert len(calls) == 3 * len(VECTORS)
    assert len(pairs) == len(dict(pairs)) == len({theirs for _, theirs in pairs})


def test_the_server_makes_the_same_canonical_form_of_broken_json(server):
    """A block's hash, and the stand-in for an attribute in SQL, are one HMAC: of canonical and of exact text."""
    pieces = [
        '{"b": ',
        '{ "a":',
        ', "c" :',
        '"x  y"',
        '"',
        "\\",
        "\\u",
        "\\ud83d",
        "\\ude00",
        "[",
        "[ ",
        "]",
        "}",
        "}",
        ",",
    ]
    pieces += ["1.0", "-0", "2e2", "1e999", "tru", "null", " ", "\xa0", "e\u0301", '{"z": 1.0, "y": [2, 3]}', "\x1f"]
    choose = random.Random(1).choices
    texts = ["".join(choose(pieces, k=2 + number % 12)) + "." for number in range(1500)]
    texts += ["[" * depth + '{"b": 1, "a": 2}' + "]" * depth for depth in (126, 127, 128)]
    with tellwhy.request() as request:
        for text in texts:
            with tellwhy.inference(
                "m", [{"role": "assistant", "tool_calls": [{"name": "t", "arguments": text}]}]
            ) as call:
                call.set({"ours": canonical(text)})
    rows = server.sql(f"SELECT span_id, attributes['ours'] AS ours FROM spans WHERE trace_id = '{request.trace_id}'")
    ours = {row["span_id"]: row["ours"] for row in rows}
    blocks = {span["span_id"]: span["input"][0]["blocks"][0] for span in server.spans(request.trace_id)[1:]}
    assert len(blocks) == len(texts)
    assert [block["text"] for span_id, block in blocks.items() if ours[span_id] != f"text:{block['hash']}"] == []


@given(st.dictionaries(st.text(), values, min_size=1))
def test_how_json_is_written_does_not_matter(value):
    one, other = json.dumps(value, sort_keys=True), json.dumps(value, indent=2, ensure_ascii=False)
    assert tellwhy.prompt_hash([f"See {one}."]) == tellwhy.prompt_hash([f"\r\nSee  {other}. "])
