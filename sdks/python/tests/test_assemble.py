import pytest
import tellwhy
from hypothesis import given
from hypothesis import strategies as st
from tellwhy import Chunk, Template

TEMPLATE = Template("faq", [{"role": "system", "content": "Use:\n\n{context}"}, {"role": "user", "content": "{q}"}])
TWICE = Template("twice", [{"role": "user", "content": "{context} {q} {context}"}])


def words(text):
    return len(text.split())


def uneven(text):
    """Neither the sum of its parts, nor growing with them."""
    return len(text) + len(text) % 7


@given(
    st.sampled_from([TEMPLATE, TWICE]),
    st.lists(st.text(max_size=60), max_size=8),
    st.integers(20, 300),
    st.sampled_from([len, words, uneven]),
)
def test_a_prompt_is_within_budget_and_accounts_for_each_chunk(template, texts, budget, count):
    chunks = [Chunk(f"d{rank}", text, index=rank) for rank, text in enumerate(texts)]
    prompt = tellwhy.assemble(template, chunks, budget=budget, variables={"q": "Why?"}, count_tokens=count)
    assert prompt.tokens == sum(count(message["content"]) for message in prompt.messages) <= budget
    assert prompt.kept == [chunk for chunk in chunks if chunk not in prompt.dropped]
    assert len(prompt.kept) + len(prompt.dropped) == len(chunks)
    assert "\n\n".join(f"[{chunk.id}] {chunk.text}" for chunk in prompt.kept) in prompt.messages[0]["content"]
    assert prompt.hash == tellwhy.prompt_hash(prompt.messages)
    whole = tellwhy.assemble(template, chunks, variables={"q": "Why?"}, count_tokens=count)
    assert bool(prompt.dropped) == (whole.tokens > budget)


def test_a_chunk_that_is_too_long_makes_way_for_the_next():
    chunks = [Chunk("a", "one"), Chunk("b", "long " * 50), Chunk("c", "two")]
    prompt = tellwhy.assemble(TEMPLATE, chunks, budget=10, variables={"q": "Why?"}, count_tokens=words)
    assert [chunk.id for chunk in prompt.kept] == ["a", "c"]


def test_history_counts_and_braces_in_values_stay():
    history = [{"role": "user", "content": "Is {q} it?"}, {"role": "assistant", "content": "No."}]
    prompt = tellwhy.assemble(
        TEMPLATE, [Chunk("a", "{q}")], variables={"q": "{context}"}, history=history, count_tokens=words
    )
    assert [message["content"] for message in prompt.messages] == ["Use:\n\n[a] {q}", "Is {q} it?", "No.", "{context}"]
    assert prompt.tokens == 8


def test_mistakes_are_named():
    with pytest.raises(ValueError, match=r"no value for \{q\}"):
        tellwhy.assemble(TEMPLATE)
    with pytest.raises(ValueError, match="takes 3 tokens of a budget of 1"):
        tellwhy.assemble(TEMPLATE, budget=1, variables={"q": "Why?"})
    with pytest.raises(ValueError, match=r"has no \{context\}"):
        tellwhy.assemble(Template("bare", [{"role": "user", "content": "Hi"}]), [Chunk("a", "one")])


def test_a_template_with_no_version_gets_one_from_its_text(server):
    with tellwhy.request() as request:
        for text in ("Hi", "Hi", "Hello"):
            tellwhy.assemble(Template("greet", [{"role": "user", "content": text}]))
    first, same, other = (span["versions"]["template_version"] for span in server.spans(request.trace_id)[1:])
    assert first == same != other
