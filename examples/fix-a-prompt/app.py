"""Answers visitors' questions about the islands, with the prompt that has the label `production`."""

import argparse
import random

import islands
import openai
import tellwhy

client = openai.OpenAI(base_url="http://127.0.0.1:8089/v1", api_key="none", max_retries=0)


def answer(question: str) -> str:
    with tellwhy.retrieve(question) as search:
        passages = [islands.search(question)]
        search.found(passages)
    prompt = tellwhy.prompt("guide", label="production")
    asked = tellwhy.assemble(prompt, passages, variables={"input": question}).request
    with tellwhy.inference(**asked, base_url=client.base_url) as call:
        reply = call.response(client.chat.completions.create(**asked))
    return reply.choices[0].message.content or ""


def visit(question: str) -> str:
    """In place of a visitor's thumbs, a visit is a success if the answer has the fact that was asked for."""
    with tellwhy.request(feature="ask", input=question) as request:
        said = answer(question)
        request.outcome(islands.FACTS[question].lower() in said.lower())
    return said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("visitors", type=int, help="each asks another question, drawn at random")
    visitors = parser.parse_args().visitors
    if not 0 < visitors <= len(islands.FACTS):
        parser.error(f"give from 1 to {len(islands.FACTS)} visitors")

    tellwhy.init(service="islands", release="1.0")
    for number, question in enumerate(random.sample(list(islands.FACTS), visitors)):
        said = visit(question)
        if number < 3:
            print(f"{question} → {' '.join(said.split())}")
    version = tellwhy.prompt("guide", label="production").version
    print(f"Answered {visitors} visitors with guide@{version}.")


if __name__ == "__main__":
    main()
