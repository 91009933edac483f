"""A support desk that needs no account: its retriever and its model are a few lines each.

Run `tellwhy serve`, then this file, then the command that it prints.
"""

from collections.abc import Iterator

import tellwhy

PAGES = {
    "refunds": "Refunds reach your card within five working days.",
    "returns": "Returns are free for thirty days, and refunds follow once the parcel is back.",
    "shipping": "Parcels leave on the day of the order.",
}
TEMPLATE = tellwhy.Template(
    "support",
    [{"role": "system", "content": "Answer from these pages:\n\n{context}"}, {"role": "user", "content": "{question}"}],
)


def search(question: str) -> list[tellwhy.Chunk]:
    asked = set(question.lower().split())
    hits = [tellwhy.Chunk(name, text, len(asked & set(text.lower().split()))) for name, text in PAGES.items()]
    return sorted(hits, key=lambda hit: hit.score or 0, reverse=True)


@tellwhy.observe
def answer(question: str) -> Iterator[str]:
    with tellwhy.retrieve(question, version="words-1") as retrieval:
        retrieval.found(hits := search(question))
    prompt = tellwhy.assemble(TEMPLATE, hits, budget=50, variables={"question": question})
    with tellwhy.inference("parrot", prompt.messages) as call:
        words = prompt.kept[0].text.split()
        yield from call.stream(f"{word} " for word in words)
        call.usage(input=prompt.tokens, output=len(words))


tellwhy.init(service="support-desk", release="v1")
with tellwhy.request(feature="help", user="u-17") as request:
    print("".join(answer("When do refunds reach my card?")))
    request.outcome(True)
tellwhy.feedback(request.trace_id, True)
print(f"tellwhy trace {request.trace_id}")
