"""Answers questions about a shop's products. Release v2 rewords the prompt, and spoils retrieval for half of them."""

import argparse
import itertools
import re
import sys
from dataclasses import dataclass

import catalog
import tellwhy
from index import Index
from models import Generator

MODEL = "google/flan-t5-small"
MAX_TOKENS = 16


@dataclass(frozen=True)
class Release:
    instruction: str
    retrievers: list[str]  # requests are dealt out to these in turn


RELEASES = {
    "v1": Release("Answer the question from the passages.", ["sentences-1"]),
    "v2": Release("Read the passages and answer the question.", ["sentences-1", "fixed-length-1"]),
}


def answer(question: str, template: tellwhy.Template, index: Index, generator: Generator) -> str:
    hits = index.search(question)
    prompt = tellwhy.assemble(
        template, hits, budget=512, variables={"question": question}, count_tokens=generator.count_tokens
    )
    with tellwhy.inference(MODEL, prompt.messages, provider="transformers", max_tokens=MAX_TOKENS) as call:
        reply = generator.reply(prompt.messages[0]["content"], MAX_TOKENS)
        call.output(reply.text)
        call.usage(input=reply.input_tokens, output=reply.output_tokens)
    return reply.text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", choices=RELEASES)
    name = parser.parse_args().release
    release = RELEASES[name]

    pages, questions = catalog.generate()
    indexes, generator = [Index(version, pages) for version in release.retrievers], Generator(MODEL)
    message = {"role": "user", "content": release.instruction + "\n\n{context}\n\nQuestion: {question}"}
    template = tellwhy.Template("product-question", [message], version=name, chunk="{text}")

    tellwhy.init(service="product-help", release=name)
    right = 0
    for question, index in zip(questions, itertools.cycle(indexes)):
        with tellwhy.request(feature="help", intent=question.topic, input=question.text) as request:
            said = answer(question.text, template, index, generator)
            is_right = question.answer.lower() in re.findall(r"\w+", said.lower())
            request.output(said)
            tellwhy.score("correct", is_right)
        right += is_right
        print(f"{request.trace_id}  {'right' if is_right else 'WRONG'}  {question.text} {said}")
    print(f"{name}: {right} of {len(questions)} right")
    if not tellwhy.flush() or tellwhy.stats().dropped:
        sys.exit("Some traces were not sent. Is `tellwhy serve` running?")


if __name__ == "__main__":
    main()
