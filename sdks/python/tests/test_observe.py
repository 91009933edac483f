import asyncio
import dataclasses
import inspect
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import tellwhy


@tellwhy.observe
def leaf(number):
    return number * 2


@tellwhy.observe
def words():
    with tellwhy.span("held"):
        yield "one "
        leaf(1)
        yield "two"


@tellwhy.observe
async def async_words():
    try:
        with tellwhy.span("held"):
            yield "one "
            leaf(1)
            yield "two"
    finally:
        await asyncio.sleep(0)


def texts(span):
    return span["attributes"].get("input.value"), span["attributes"].get("output.value")


def test_arguments_results_and_errors(server):
    @dataclasses.dataclass
    class Order:
        id: int
        secret: str = dataclasses.field(repr=False)

        @tellwhy.observe(kind="tool", name="track")
        def find(self, order, *more, fast=False):
            return {"days": leaf(1)}

        @tellwhy.observe(input=False, output=False)
        @staticmethod
        def private(password):
            return password

    @tellwhy.observe
    def broken():
        raise KeyError("gone")

    with tellwhy.request() as request:
        assert Order(1, "").find(Order(7, "x"), b"abc", object(), fast=True) == {"days": 2}
        assert Order(1, "").private("x") == "x"
        with pytest.raises(KeyError):
            broken()
    spans = server.named(request.trace_id)
    arguments = '{"order":{"id":7},"args":["<3 bytes>","<object object>"],"fast":true}'
    assert texts(spans["track"]) == (arguments, '{"days":2}')
    assert (spans["track"]["kind"], spans["track"]["actor"]) == ("tool", "track")
    assert spans["leaf"]["parent_span_id"] == spans["track"]["span_id"]
    assert texts(spans["private"]) == (None, None)
    assert spans["broken"]["error_message"] == "KeyError: 'gone'"


def test_no_value_breaks_the_application_or_the_batch(server):
    class Hostile:
        def __repr__(self):
            raise RuntimeError

    cycle = []
    cycle.append(cycle)
    unread = iter([1])
    echo = tellwhy.observe(lambda value: value)
    values = [Hostile(), cycle, {(1, 2): 3}, "half \ud800", 2**70, float("nan"), unread]
    with tellwhy.span("root \ud800") as root:
        assert all(echo(value) is value for value in values)
    outputs = [texts(span)[1] for span in server.spans(root.trace_id)[1:]]
    assert outputs[:5] == ["<Hostile>", "[[...]]", "{(1, 2): 3}", "half \ufffd", str(2**70)]
    assert list(unread) == [1]


def test_a_function_keeps_its_sort_and_signature():
    async def coroutine(question: str): ...

    assert inspect.iscoroutinefunction(tellwhy.observe(coroutine))
    assert inspect.signature(tellwhy.observe(coroutine)) == inspect.signature(coroutine)
    assert inspect.isgeneratorfunction(words) and inspect.isgenerator(words())
    assert inspect.isasyncgenfunction(async_words) and inspect.isasyncgen(async_words())
    assert (words.__name__, str(inspect.signature(words))) == ("words", "()")


def test_threads_join_the_request_that_gave_them_work(server):
    class Worker(threading.Thread):
        def run(self):
            leaf(0)

    with ThreadPoolExecutor(2) as pool:
        for _ in range(2):
            with tellwhy.span("root") as root:
                assert list(pool.map(leaf, range(3))) == [0, 2, 4]
                for thread in (threading.Thread(target=leaf, args=[0]), Worker()):
                    thread.start()
                    thread.join()
            assert server.tree(root.trace_id) == {(None, "root"): 1, ("root", "leaf"): 5}
        assert pool.submit(tellwhy.trace_id).result() is None


def test_tasks_do_not_mix(server):
    @tellwhy.observe
    async def branch(number):
        await asyncio.sleep(0)
        return await asyncio.get_running_loop().run_in_executor(None, leaf, number)

    async def request(number):
        with tellwhy.span("root") as root:
            await asyncio.gather(branch(number), branch(number))
        return root.trace_id

    async def requests():
        return await asyncio.gather(*map(request, range(5)))

    for number, trace_id in enumerate(asyncio.run(requests())):
        assert server.tree(trace_id) == {(None, "root"): 1, ("root", "branch"): 2, ("branch", "leaf"): 2}
        assert {texts(span)[1] for span in server.spans(trace_id)[1:]} == {str(number * 2)}


def test_a_generator_keeps_its_spans_to_itself(server):
    with tellwhy.span("root") as root:
        for _ in words():
            leaf(0)
    tree = {(None, "root"): 1, ("root", "words"): 1, ("words", "held"): 1, ("held", "leaf"): 1, ("root", "leaf"): 2}
    assert server.tree(root.trace_id) == tree
    assert texts(server.named(root.trace_id)["words"])[1] == "one two"


def test_a_generator_may_be_read_after_its_request_and_from_other_threads(server, caplog):
    with tellwhy.span("root") as root:
        body = words()
    for expected in ("one ", "two", None):
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(next, body, None).result() == expected
    assert server.tree(root.trace_id) == {
        (None, "root"): 1,
        ("root", "words"): 1,
        ("words", "held"): 1,
        ("held", "leaf"): 1,
    }
    assert caplog.records == []


def test_a_generator_method_takes_values_and_errors_and_returns(server):
    class Talk:
        @tellwhy.observe
        def echo(self):
            try:
                yield (yield "ready")
            except KeyError:
                return "done"

    with tellwhy.span("root") as root:
        talk = Talk().echo()
        assert (next(talk), talk.send("hello")) == ("ready", "hello")
        with pytest.raises(StopIteration, match="done"):
            talk.throw(KeyError())
    assert not server.named(root.trace_id)["echo"]["error"]


def test_a_dropped_generator_ends_its_span_and_leaves_the_context_alone(server):
    def undecorated():
        with tellwhy.span("stray"):
            yield

    with tellwhy.span("first") as first:
        dropped = [words(), undecorated()]
        assert [next(generator) for generator in dropped] == ["one ", None]
    with tellwhy.span("second") as second:
        dropped.clear()
        assert tellwhy.trace_id() == second.trace_id
    span = server.named(first.trace_id)["words"]
    assert (texts(span)[1], span["error"], span["attributes"]["tellwhy.abandoned"]) == ("one ", False, True)


def test_async_generators_that_end_and_that_the_loop_closes(server, caplog):
    async def main():
        assert [word async for word in async_words()] == ["one ", "two"]
        kept.append(async_words())
        assert await anext(kept[0]) == "one "
        leaf(0)

    kept = []
    with tellwhy.span("root") as root:
        asyncio.run(main())
    tree = {(None, "root"): 1, ("root", "async_words"): 2, ("async_words", "held"): 2}
    assert server.tree(root.trace_id) == {**tree, ("held", "leaf"): 1, ("root", "leaf"): 1}
    assert [texts(span)[1] for span in server.spans(root.trace_id) if span["name"] == "async_words"] == [
        "one two",
        "one ",
    ]
    assert caplog.records == []


@pytest.mark.parametrize("sort", ["generator", "async generator", "coroutine"])
def test_work_that_a_plain_function_returns_undone_stays_in_its_span(server, sort):
    def generate():
        yield f"{leaf(1)} "
        yield "words"

    async def generate_async():
        for word in generate():
            yield word

    async def compute():
        await asyncio.sleep(0)
        return "".join(generate())

    async def read(work):
        if inspect.iscoroutine(work):
            return await asyncio.create_task(work)
        return "".join(work if inspect.isgenerator(work) else [word async for word in work])

    @tellwhy.observe
    def wrapper():
        return {"generator": generate, "async generator": generate_async, "coroutine": compute}[sort]()

    with tellwhy.request() as request:
        work = wrapper()
    assert asyncio.run(read(work)) == "2 words"
    spans = server.named(request.trace_id)
    assert spans["leaf"]["parent_span_id"] == spans["wrapper"]["span_id"]
    assert texts(spans["wrapper"]) == (None, "2 words")


def test_headers_carry_a_trace_to_another_service(server):
    with tellwhy.span("caller") as caller:
        headers = {name.title(): value for name, value in tellwhy.headers().items()}
        with tellwhy.span("framework"), tellwhy.request(headers=headers):
            pass
    with tellwhy.request(headers=headers), tellwhy.request(headers={"traceparent": "nonsense"}):
        pass
    parents = {parent for parent, name in server.tree(caller.trace_id) if name == "request.lifecycle"}
    assert parents == {"framework", "caller", "request.lifecycle"}
