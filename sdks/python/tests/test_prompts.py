import asyncio
import json
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
import tellwhy
from support import BINARY, PACKAGE, Model, Server, run, wait_until
from tellwhy._client import route

CASES = json.loads((PACKAGE.parent / "prompt-cases.json").read_text())
FALLBACK = {"model": "gpt-4o-mini", "temperature": 0, "messages": [{"role": "user", "content": "Spare {{q}}"}]}


@pytest.fixture(scope="module")
def model():
    with Model() as model:
        yield model


@pytest.fixture(scope="module")
def running_server(tmp_path_factory, model):
    with Server(tmp_path_factory.mktemp("data")) as server:
        server.use_model(model)
        yield server


def split(server, name, version, canary, share):
    target = {"version": version, "canary": {"version": canary, "share": share}}
    server.ask("PUT", route("prompts", name, "labels", "production"), target)


def stamps(server, trace_id):
    """Of each model call, as the span itself has them."""
    calls = [span["attributes"] for span in server.spans(trace_id) if span["kind"] == "llm"]
    return [
        tuple(call.get(f"prompt_{key}") for key in ("template_id", "template_version", "variables")) for call in calls
    ]


@pytest.mark.parametrize("case", CASES["renders"], ids=lambda case: case["name"])
def test_the_sdk_and_the_server_render_as_the_shared_cases_say(case, server, model):
    definition = {"model": "gpt-4o-mini", "messages": case["messages"]}
    kept = tellwhy.prompt(
        "cases", version=server.ask("POST", "prompts", {"name": "cases", "definition": definition})["version"]
    )
    trial = {"prompt": "cases", "item": {"input": case["variables"], "variables": case["variables"]}}
    if case.get("is_refused"):
        with pytest.raises(ValueError):
            kept.render(case["variables"])
        with pytest.raises(tellwhy.ApiError):
            server.ask("POST", "playground", trial)
    else:
        server.ask("POST", "playground", trial)
        assert kept.render(case["variables"])["messages"] == model.requests[-1]["messages"] == case["rendered"]


@pytest.mark.parametrize("name", ["gpt-4o-mini", "gpt-5-mini"])
def test_a_client_sends_the_request_that_the_server_does(name, server, model):
    parameters = {"temperature": 0.2, "max_tokens": 50, "top_k": 5, "thinking": "enabled", "include_thoughts": True}
    schema = {"type": "json_schema", "json_schema": {"schema": {"type": "object"}, "strict": True}}
    settings = {"model": name, "parameters": {**parameters, "tool_choice": {"name": "track"}}}
    server.add_prompt(name, "{{input}}", **settings, tools=[{"name": "track"}], response_format=schema)
    item = tellwhy.Item("What is it?", images=["data:image/png;base64,AAAA"])
    server.ask("POST", "playground", {"prompt": name, "item": {"input": item.input, "images": item.images}})
    tellwhy.prompt(name).render({"input": ""})["tools"].clear()  # the cache has its own
    asked = tellwhy.prompt(name).render(item.all_variables, images=item.images)
    openai.OpenAI(base_url=model.url, api_key="none").chat.completions.create(**asked)
    assert model.requests[-1] == {key: value for key, value in model.requests[-2].items() if value is not None}


def test_the_sdk_and_the_server_draw_as_the_shared_cases_say(server):
    for name in {case["prompt"] for case in CASES["canaries"]}:
        assert [server.add_prompt(name, text) for text in "abc"] == [1, 2, 3]
    for number, case in enumerate(CASES["canaries"]):
        name, session, label = case["prompt"], case["session"], f"case-{number}"
        target = {"version": case["version"], "canary": {"version": case["canary"], "share": case["share"]}}
        server.ask("PUT", route("prompts", name, "labels", label), target)
        assert server.ask("GET", route("prompts", name), label=label, session=session)["version"] == case["gets"]
        assert tellwhy.prompt(name, label, session=session).version == case["gets"]
        with tellwhy.request(session=session), tellwhy.span("inside"), ThreadPoolExecutor() as pool:
            assert pool.submit(tellwhy.prompt, name, label).result().version == case["gets"]


def test_with_no_session_a_trace_is_one(server):
    assert [server.add_prompt("unsplit", text) for text in "ab"] == [1, 2]
    split(server, "unsplit", 1, 2, 0.5)
    assert {tellwhy.prompt("unsplit").version for _ in range(60)} == {1, 2}
    for _ in range(10):
        with tellwhy.request() as request:
            drawn = server.ask("GET", "prompts/unsplit", label="production", session=request.trace_id)
            assert tellwhy.prompt("unsplit").version == drawn["version"]


def test_a_moved_label_arrives_in_the_background_and_an_outage_keeps_the_last(tmp_path):
    with Server(tmp_path) as server:
        server.add_prompt("greet", "Hi")

        def version(**options):
            return tellwhy.prompt("greet", client=server.client, fallback=FALLBACK, **options).version

        with ThreadPoolExecutor(8) as pool:
            assert set(pool.map(lambda _: version(timeout=60), range(32))) == {1}
        server.add_prompt("greet", "Hello")
        assert [version(), version(cache_seconds=0)] == [1, 1]
        wait_until(lambda: version() == 2)
        server.process.send_signal(signal.SIGSTOP)
        started = time.monotonic()
        assert {version(cache_seconds=0, timeout=60) for _ in range(50)} == {2}
        assert time.monotonic() - started < 2
    assert version(cache_seconds=0) == 2


def test_a_server_that_hangs_costs_one_wait_and_does_not_keep_the_process(tmp_path):
    with Server(tmp_path) as server:
        server.add_prompt("greet", "Hi")
        server.process.send_signal(signal.SIGSTOP)
        program = f"""
            import time, tellwhy
            started = time.monotonic()
            assert {{tellwhy.prompt("greet", fallback={FALLBACK}, timeout=0.3).version for _ in range(50)}} == {{None}}
            print(started)
        """
        assert time.monotonic() - float(run(program, TELLWHY_URL=server.url).stdout) < 5

        async def wait_beside_other_work():
            fetching = asyncio.create_task(tellwhy.prompt_async("greet", client=server.client, timeout=60))
            await asyncio.sleep(0.2)
            server.process.send_signal(signal.SIGCONT)
            return await fetching

        assert asyncio.run(wait_beside_other_work()).version == 1


def test_a_child_that_is_forked_during_a_fetch_refreshes_for_itself(tmp_path):
    with Server(tmp_path) as server:
        server.add_prompt("greet", "Hi")
        server.process.send_signal(signal.SIGSTOP)
        program = f"""
            import os, signal, time, tellwhy
            def version():
                return tellwhy.prompt("greet", fallback={FALLBACK}, timeout=0.2, cache_seconds=0).version
            assert version() is None
            if os.fork() == 0:
                signal.alarm(60)
                os.kill({server.process.pid}, signal.SIGCONT)
                while version() is None:
                    time.sleep(0.02)
                print(version())
            else:
                os.wait()
        """
        assert run(program, TELLWHY_URL=server.url).stdout == "1\n"


def test_mistakes_are_named(server, dead_url):
    with pytest.raises(tellwhy.ApiError, match="nothing") as refused:
        tellwhy.prompt("nothing")
    assert refused.value.status == 404
    server.add_prompt("nothing", "{{a}} {{b}}")
    with pytest.raises(ValueError, match="needs a value for `a`, `b`"):
        tellwhy.prompt("nothing").render()
    with pytest.raises(tellwhy.ApiError, match="no fallback: no answer"):
        tellwhy.prompt("nothing", client=tellwhy.Client(dead_url))
    with pytest.raises(ValueError, match="a fallback needs a `model`"):
        tellwhy.prompt("nothing", fallback={"messages": []})
    with pytest.raises(ValueError, match="not both"):
        tellwhy.prompt("nothing", "staging", version=1)


def test_each_call_gets_its_own_prompt_whoever_records_it(server, model):
    server.add_prompt("router", "Route.", "{{q}}")
    server.add_prompt("writer", "Write.", "{{q}}")
    server.add_prompt("writer", "Write well.", "{{q}}")
    program = f"""
        import openai, tellwhy
        from openinference.instrumentation.openai import OpenAIInstrumentor
        tellwhy.init(service="instrumented")
        OpenAIInstrumentor().instrument()
        create = openai.OpenAI(base_url="{model.url}", api_key="none").chat.completions.create
        with tellwhy.request() as request:
            prompts = [tellwhy.prompt("router"), tellwhy.prompt("writer"), tellwhy.prompt("gone", fallback={FALLBACK})]
            for asked in [each.render({{"q": 'Why "é"?'}}) for each in prompts]:
                create(**asked)
        print(request.trace_id)
        create(**tellwhy.prompt("writer", version=1).render({{"q": "Alone"}}))
        create(model="gpt-4o-mini", messages=[{{"role": "user", "content": "Alone"}}])
    """
    trace_id = run(program, TELLWHY_URL=server.url).stdout
    variables = '{"q":"Why \\"é\\"?"}'
    assert stamps(server, trace_id) == [
        ("router", "1", variables),
        ("writer", "2", variables),
        ("gone", "fallback", variables),
    ]
    _, alone, unrelated = server.sql("SELECT trace_id FROM traces WHERE service = 'instrumented' ORDER BY start_time")
    assert stamps(server, alone["trace_id"]) == [("writer", "1", '{"q":"Alone"}')]
    assert stamps(server, unrelated["trace_id"]) == [(None, None, None)]


def test_assemble_fits_chunks_into_a_kept_prompt(server):
    server.add_prompt("plain", "Use: {{context}}", "{{q}}", temperature=0)
    server.add_prompt("looped", "{% for it in documents %}<{{it.id}}> {{it.text}} {% endfor %}", "{{q}}")
    chunks = [tellwhy.Chunk("a", "{{q}}"), tellwhy.Chunk("b", "long " * 50), tellwhy.Chunk("c", "two")]
    turn = {"role": "assistant", "content": "Hello."}
    with tellwhy.request() as request:
        plain, looped = (
            tellwhy.assemble(tellwhy.prompt(name), chunks, budget=20, variables={"q": "Why?"}, history=[turn])
            for name in ("plain", "looped")
        )
        tellwhy.inference(**plain.request).end()
    assert [message["content"] for message in plain.messages] == ["Use: [a] {{q}}\n\n[c] two", "Hello.", "Why?"]
    assert looped.messages[0]["content"] == "<a> {{q}} <c> two "
    assert plain.request == {"model": "gpt-4o-mini", "temperature": 0, "messages": plain.messages}
    [(name, version, variables)] = stamps(server, request.trace_id)
    assert (name, version) == ("plain", "1")
    assert json.loads(variables) == {"q": "Why?", "context": "[a] {{q}}\n\n[c] two", "history": [turn]}
    assert server.named(request.trace_id)["context.assemble"]["truncation"]["dropped_blocks"] == 1
    with pytest.raises(ValueError, match="reads neither"):
        tellwhy.assemble(tellwhy.prompt("gone", fallback=FALLBACK), chunks)


@pytest.mark.parametrize("privacy", [{"capture": "hashes"}, {"redact": lambda text: text.replace("EMP-17", "[STAFF]")}])
def test_privacy_covers_the_variables(privacy, server, collector):
    server.add_prompt("private", "About {{who}}")
    tellwhy.init(url=collector.url, **privacy)
    with tellwhy.request():
        tellwhy.inference(**tellwhy.prompt("private", client=server.client).render({"who": "EMP-17"})).end()
    assert tellwhy.flush()
    assert collector.bytes.count(b"prompt_variables") == collector.bytes.count(b"private") == 2
    assert b"EMP-17" not in collector.bytes


def test_templates_diff_and_gate_see_a_canary(server):
    server.add_prompt("desk", "You answer questions about orders. Be kind.", "{{q}}")
    server.add_prompt("desk", "You answer questions about orders. Be curt.", "{{q}}")
    split(server, "desk", 1, 2, 0.5)
    counts = {1: 0, 2: 0}
    for number in range(200):
        with tellwhy.request(session=f"chat-{number}"):
            kept = tellwhy.prompt("desk")
            with tellwhy.inference(**kept.render({"q": f"Where is order {number}?"})) as call:
                call.output("On its way.")
            tellwhy.score("helpful", 1.3 - 0.4 * kept.version + number % 5 / 100)
        counts[kept.version] += 1
    rows = server.sql("SELECT template_version, count(*) AS n FROM traces WHERE template = 'desk' GROUP BY 1")
    assert {int(row["template_version"]): row["n"] for row in rows} == counts

    def printed(*words):
        return subprocess.run([BINARY, "--url", server.url, *words], capture_output=True, text=True)

    listed = printed("templates", "--where", "template=desk").stdout
    assert all(f"{count} traces" in listed for count in counts.values()) and "Be curt." in listed
    assert (
        "curt"
        in printed("diff", "--baseline", "template_version=desk@1", "--candidate", "template_version=desk@2").stdout
    )
    gate = printed("gate", "--canary", "desk")
    assert gate.returncode == 1
    assert f"{counts[1]} and {counts[2]} traces" in gate.stdout
    assert "The gate blocks this rollout" in gate.stdout
