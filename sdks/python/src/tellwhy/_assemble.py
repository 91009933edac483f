"""Fits ranked chunks into a template within a budget, and records what was kept and what was cut."""

import functools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ._messages import prompt_hash
from ._step import Step
from ._values import field, to_text

_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}", re.ASCII)


@dataclass(frozen=True, slots=True)
class Chunk:
    """A piece of a document. `id` is the document's, and `index` the piece's place in it."""

    id: str
    text: str
    score: float | None = None
    index: int | None = None


@dataclass(frozen=True)
class Template:
    """Messages with `{placeholders}`. `{context}` stands for the chunks, each written as `chunk`."""

    id: str
    messages: Sequence[Mapping[str, str]]
    version: str | None = None
    chunk: str = "[{id}] {text}"

    @functools.cached_property
    def _version(self) -> str:
        return self.version or prompt_hash([*self.messages, self.chunk])[:12]


@dataclass(frozen=True)
class Prompt:
    messages: list[Any]
    kept: list[Chunk]
    dropped: list[Chunk]
    tokens: int
    hash: str


def _estimate(text: str) -> int:
    return (len(text.encode(errors="replace")) + 3) // 4


def assemble(
    template: Template,
    chunks: Iterable[Chunk] = (),
    *,
    budget: int | None = None,
    variables: Mapping[str, Any] | None = None,
    history: Sequence[Any] = (),
    count_tokens: Callable[[str], int] = _estimate,
) -> Prompt:
    """Keeps each chunk, in order, that still fits. `history` goes before the last message, and is never cut.

    Raises ValueError if a placeholder has no value, or if the prompt is over budget without any chunk.
    """
    named = {"prompt_template_id": template.id, "prompt_template_version": template._version}
    with Step("context.assemble", {**named, "prompt_variables": variables}) as step:
        ranked = list(chunks)
        if ranked and not any("{context}" in message["content"] for message in template.messages):
            raise ValueError(f"the template {template.id} has no {{context}} for the chunks")
        values = {name: to_text(value) for name, value in (variables or {}).items()}
        texts = [_fill(template.chunk, {"id": str(chunk.id), "text": chunk.text}) for chunk in ranked]
        costs = [count_tokens(text) for text in texts]
        history_tokens = sum(count_tokens(to_text(field(turn, "content") or turn)) for turn in history)

        def render(ranks: Iterable[int]) -> tuple[list[Any], int]:
            filling = {"context": "\n\n".join(texts[rank] for rank in ranks)}
            filling = values | filling if ranked else filling | values
            own = [{**message, "content": _fill(message["content"], filling)} for message in template.messages]
            tokens = history_tokens + sum(count_tokens(message["content"]) for message in own)
            return [*own[:-1], *history, *own[-1:]], tokens

        kept = list(range(len(ranked)))
        messages, tokens = render(kept)
        if budget is not None and tokens > budget:
            kept = _fitting(costs, budget - render([])[1], count_tokens("\n\n"))
            messages, tokens = render(kept)
            # The tokens of a whole need not be the sum of its parts', so the whole has the last word.
            while tokens > budget:
                if not kept:
                    raise ValueError(f"the template {template.id} takes {tokens} tokens of a budget of {budget}")
                kept.pop()
                messages, tokens = render(kept)

        dropped = sorted(set(range(len(ranked))) - set(kept))
        digest = prompt_hash(messages)

        def block(rank: int) -> dict[str, Any]:
            return {"doc_id": ranked[rank].id, "chunk_index": ranked[rank].index, "token_count": costs[rank]}

        plan = {
            "budget_tokens": budget,
            "dropped_blocks": [block(rank) for rank in dropped],
            "dropped_tokens": sum(costs[rank] for rank in dropped),
        }
        blocks = [{**block(rank), "order": order} for order, rank in enumerate(kept)]
        step.set({"assembled_prompt_hash": digest, "context_blocks": blocks, "truncation_plan": plan})
        return Prompt(messages, [ranked[rank] for rank in kept], [ranked[rank] for rank in dropped], tokens, digest)


def _fitting(costs: list[int], room: int, gap: int) -> list[int]:
    kept = []
    for rank, cost in enumerate(costs):
        if cost <= room:
            kept.append(rank)
            room -= cost + gap
    return kept


def _fill(text: str, values: Mapping[str, str]) -> str:
    """In one pass, so that braces in a value stay as they are."""
    try:
        return _PLACEHOLDER.sub(lambda placeholder: values[placeholder[1]], text)
    except KeyError as missing:
        raise ValueError(f"no value for {{{missing.args[0]}}}") from None
