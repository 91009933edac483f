import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor

import anthropic
import openai
import pytest
import tellwhy
from support import QUESTION, run

MODEL = "gpt-4o-mini"


def chat_client(provider, client=openai.OpenAI):
    return client(base_url=provider.url, api_key="none", max_retries=0)


def ask(api, provider, stream):
    if api == "messages":
        client = anthropic.Anthropic(base_url=provider.url, api_key="none")
        return client.messages.create(model=MODEL, messages=QUESTION, max_tokens=50, stream=stream)
    if api == "responses":
        return chat_client(provider).responses.create(model=MODEL, input=QUESTION[0]["content"], stream=stream)
    return chat_client(provider).chat.completions.create(model=MODEL, messages=QUESTION, stream=stream)


def said(span):
    return [(block.get("name"), block["text"]) for message in span["output"] for block in message["blocks"]]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
def test_a_reply_is_read(server, provider, api, stream):
    with tellwhy.inference(MODEL, QUESTION, provider="openai") as call:
        reply = ask(api, provider, stream)
        assert list(call.stream(reply)) if stream else call.response(reply) is reply
    span, *clients_own = server.spans(call.trace_id)  # Anthropic's client traces itself
    assert sum(each["input_tokens"] or 0 for each in [span, *clients_own]) == 18
    assert said(span) == [(None, "On its way."), ("track", '{"id":7}')]
    counts = [span["attributes"][f"gen_ai.usage.{name}_tokens"] for name in ("input", "cache_read.input", "output")]
    assert counts == [18, 4, 9] and span["response_id"].startswith("id-")
    assert span["finish_reason"] == {"chat": "tool_calls", "messages": "tool_use"}.get(api)
    assert (span["ttft_ms"] is not None, span["inter_token_ms"] is not None) == (stream, stream)
    assert span["attributes"].get("tellwhy.stream.chunks") == (4 if stream else None)


def test_an_async_stream_outlives_its_block(server, provider):
    async def main():
        async with chat_client(provider, openai.AsyncOpenAI) as client:
            with tellwhy.inference(MODEL, QUESTION) as call:
                chunks = call.stream(await client.chat.completions.create(model=MODEL, messages=QUESTION, stream=True))
            assert len([chunk async for chunk in chunks]) == 7
        return call.trace_id

    assert server.spans(asyncio.run(main()))[0]["output_tokens"] == 9


def test_a_closed_stream_keeps_what_came_and_hangs_up(server, provider):
    with tellwhy.inference(MODEL, QUESTION) as call, call.stream(reply := ask("chat", provider, True)) as chunks:
        next(chunks), next(chunks)
    [span] = server.spans(call.trace_id)
    assert (said(span), span["estimated"], span["error"]) == ([(None, "On its")], True, False)
    assert span["attributes"]["tellwhy.abandoned"] and reply.response.is_closed


def test_a_stream_that_fails_or_is_never_read(server):
    def failing():
        yield "On its"
        raise ConnectionError("reset")

    with tellwhy.request() as request:
        with pytest.raises(ConnectionError):
            list(tellwhy.inference(MODEL, QUESTION).stream(failing()))
        tellwhy.inference(MODEL, QUESTION).stream(failing())
    _, failed, unread = server.spans(request.trace_id)
    assert (said(failed), failed["error_message"]) == ([(None, "On its")], "ConnectionError: reset")
    assert (unread["attributes"]["tellwhy.abandoned"], unread["retry_count"]) == (True, 1)


def test_a_source_that_reads_both_ways(server):
    class Both(list):
        async def __aiter__(self):
            for item in self:
                yield item

    async def read(chunks):
        return [chunk async for chunk in chunks]

    with tellwhy.request() as request:
        assert list(tellwhy.inference(MODEL).stream(Both("ab"))) == ["a", "b"]
        assert asyncio.run(read(tellwhy.inference(MODEL).stream(Both("ab")))) == ["a", "b"]
    assert [said(span) for span in server.spans(request.trace_id)[1:]] == [[(None, "ab")]] * 2


def test_a_reply_of_another_shape(server):
    with tellwhy.inference("local", "Hi") as call:
        assert call.response(42) == 42
        call.output("Hello")
        call.usage(input=5, output=2, cost_usd=0.25, finish_reason="length")
    [span] = server.spans(call.trace_id)
    assert (said(span), span["input_tokens"], span["finish_reason"]) == ([(None, "Hello")], 5, "length")
    assert float(span["cost_usd"]) == 0.25


def test_counts_and_hashes_hold_under_concurrency_and_retries(server, provider):
    client = chat_client(provider)
    template = tellwhy.Template("echo", [{"role": "user", "content": "{question}"}])

    def request(number):
        question = "Why " + "o" * number
        provider.failures[question] = number % 3
        with tellwhy.request(feature="retried", user=str(number)):
            prompt = tellwhy.assemble(template, variables={"question": question})
            while True:
                with contextlib.suppress(openai.APIError), tellwhy.inference(MODEL, prompt.messages) as call:
                    reply = client.chat.completions.create(
                        model=MODEL, messages=prompt.messages, stream=number % 2 == 1
                    )
                    list(call.stream(reply)) if number % 2 else call.response(reply)
                    return prompt.hash

    with ThreadPoolExecutor(16) as pool:
        hashes = list(pool.map(request, range(60)))
    rows = server.sql("""
        SELECT cast(user_id AS int) AS number, sum(input_tokens) AS tokens, count(prompt_hash) AS attempts,
            max(retry_count) AS retries, count(DISTINCT prompt_hash) AS prompts,
            max(attributes['assembled_prompt_hash']) AS hash
        FROM spans WHERE feature = 'retried' GROUP BY 1 ORDER BY 1""")
    assert [tuple(row.values()) for row in rows] == [(n, 4 + n, n % 3 + 1, n % 3, 1, hashes[n]) for n in range(60)]


def test_beside_an_instrumentor_a_call_is_billed_once(running_server, provider):
    program = f"""
        import openai, tellwhy
        from openinference.instrumentation.openai import OpenAIInstrumentor
        tellwhy.init()
        OpenAIInstrumentor().instrument()
        create = openai.OpenAI(base_url="{provider.url}", api_key="none").chat.completions.create
        with tellwhy.request() as request:
            with tellwhy.inference("{MODEL}", {QUESTION}) as call:
                call.response(create(model="{MODEL}", messages={QUESTION}))
            with tellwhy.inference("{MODEL}", {QUESTION}) as call:
                list(call.stream(create(model="{MODEL}", messages={QUESTION}, stream=True)))
        print(request.trace_id)
    """
    calls = running_server.spans(run(program, TELLWHY_URL=running_server.url).stdout)[1:]
    assert len(calls) == 4 and len({call["prompt_hash"] for call in calls}) == 1
    assert [call["input_tokens"] for call in calls if call["input_tokens"]] == [18, 18]
