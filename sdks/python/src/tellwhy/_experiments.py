"""Starts, resumes and compares experiments."""

import asyncio
import contextlib
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import _setup
from ._client import Client, route
from ._datasets import Dataset
from ._errors import ApiError
from ._runner import Runner
from ._trial import Evaluator, Task, Trials
from ._values import items

Json = dict[str, Any]
Scores = Sequence[str | Evaluator | Mapping[str, Evaluator]]
Progress = Callable[[int, int], None]

_CONCURRENCY = 4
_MAX_OWN_SCORES = 20
_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class _Caller:
    """The loop of one who awaits the experiment, and the sign that they have been cancelled."""

    loop: asyncio.AbstractEventLoop | None = None
    stop: threading.Event = field(default_factory=threading.Event)


def experiment(
    name: str,
    dataset: str | Dataset,
    task: Task | None = None,
    *,
    prompt: str | None = None,
    model: str | None = None,
    scores: Scores = (),
    repeat: int = 1,
    split: str | None = None,
    first: int | None = None,
    concurrency: int | None = None,
    budget_usd: float | None = None,
    progress: Progress | None = None,
    client: Client | None = None,
    _caller: _Caller | None = None,
) -> Json:
    """Runs `task(item)` here, or the kept `prompt` on the server, and waits. Gives its `id`, `state` and `totals`.

    Each of `scores` is the name of one of the server's, or a function of the item and the answer.
    """
    client = client or _setup.default_client()
    named = [score for score in items(scores) if isinstance(score, str)]
    own = _evaluators(scores, {score.split(":")[0].split("=")[0].strip() for score in named})
    if (task is None) == (prompt is None) or (own and task is None):
        raise ValueError("give either a `task` or a `prompt`; evaluators of your own need a `task`")
    _check_concurrency(concurrency)
    if isinstance(dataset, Dataset):
        split = split or dataset.split
        dataset = f"{dataset.name}@{dataset.version}"
    limits = {"budget_usd": budget_usd, "concurrency": None if task else concurrency}
    chosen = {"name": name, "dataset": dataset, "split": split, "first": first, "repeat": repeat, "scores": named}
    new = {**chosen, "prompt": prompt, "model": model, "is_external": task is not None, "limits": limits}
    started = client._ask("POST", "experiments", json=new)
    return _finish(client, started, task, own, concurrency, budget_usd, progress, _caller or _Caller())


def resume(
    experiment: str | Json,
    task: Task | None = None,
    *,
    scores: Scores = (),
    concurrency: int | None = None,
    budget_usd: float | None = None,
    progress: Progress | None = None,
    client: Client | None = None,
    _caller: _Caller | None = None,
) -> Json:
    """Runs only what failed or was not reached. One of your own function needs that, and your evaluators, again."""
    client = client or _setup.default_client()
    found = client._ask("GET", route("experiments", _id_of(experiment)))
    own = _evaluators(scores, set(found["evaluators"]))
    _check_concurrency(concurrency)
    if (task is None) == (found["model"] is None):
        raise ValueError(f"{found['name']} ran {'a prompt, and takes no' if task else 'a function; give it as'} `task`")
    if missing := {score["name"] for score in found["totals"]["scores"]} - {*found["evaluators"], *own}:
        raise ValueError(
            f"give the evaluators that {found['name']} began with as `scores`: {', '.join(sorted(missing))}"
        )
    if task is None:
        limits = {"budget_usd": budget_usd, "concurrency": concurrency}
        found = client._ask("POST", route("experiments", found["id"], "resume"), json=limits)
    return _finish(client, found, task, own, concurrency, budget_usd, progress, _caller or _Caller())


async def experiment_async(name: str, dataset: str | Dataset, task: Task | None = None, **options: Any) -> Json:
    """`experiment`, with the coroutines on this event loop. Cancelling it cancels the experiment."""
    return await _in_thread(experiment, name, dataset, task, **options)


async def resume_async(experiment: str | Json, task: Task | None = None, **options: Any) -> Json:
    """`resume`, with the coroutines on this event loop."""
    return await _in_thread(resume, experiment, task, **options)


def compare(
    baseline: str | Json,
    candidate: str | Json,
    *,
    scores: Sequence[str] = (),
    rules: str | None = None,
    client: Client | None = None,
) -> Json:
    """Pairs two experiments by item: `verdict`, `passed`, `summary`, `metrics`. `rules` is a rules file's text."""
    path = route("experiments", _id_of(baseline), "compare", _id_of(candidate))
    return (client or _setup.default_client())._ask("GET", path, params={"score": items(scores), "rules": rules})


def _id_of(experiment: str | Json) -> str:
    return experiment if isinstance(experiment, str) else experiment["id"]


def _check_concurrency(concurrency: int | None) -> None:
    if concurrency is not None and concurrency < 1:
        raise ValueError("`concurrency` is 1 or more")


def _evaluators(scores: Scores, taken: set[str]) -> dict[str, Evaluator]:
    """The server would refuse a bad name only after the answers have been paid for."""
    own: dict[str, Evaluator] = {}
    for score in items(scores):
        if isinstance(score, str):
            continue
        for name, evaluator in (
            score if isinstance(score, Mapping) else {getattr(score, "__name__", ""): score}
        ).items():
            if name in (*taken, *own, "<lambda>") or not 1 <= len(name.encode()) <= 64 or not name.isprintable():
                raise ValueError(
                    f"the evaluator {name!r} needs a name of its own, of up to 64 bytes: {{NAME: function}}"
                )
            own[name] = evaluator
    if len(own) > _MAX_OWN_SCORES:
        raise ValueError(f"give up to {_MAX_OWN_SCORES} evaluators of your own")
    return own


def _finish(
    client: Client,
    experiment: Json,
    task: Task | None,
    own: Mapping[str, Evaluator],
    concurrency: int | None,
    budget_usd: float | None,
    progress: Progress | None,
    caller: _Caller,
) -> Json:
    path = route("experiments", experiment["id"])
    progress = progress or _draw
    try:
        if task and experiment["state"] != "running":
            _setup.ensure_started(client)
            with _loop_for(caller) as loop:
                trials = Trials(experiment["id"], task, own, loop)
                is_whole = Runner(client, experiment, progress).run(trials, concurrency or _CONCURRENCY, caller.stop)
            if not is_whole:
                return client._ask("POST", f"{path}/cancel")
            _setup.flush()  # the server takes each run's cost from its trace
            experiment = client._ask("POST", f"{path}/resume", json={"budget_usd": budget_usd})
        while experiment["state"] == "running":
            # Its totals take longer to work out, the more runs it has.
            if caller.stop.wait(_POLL_SECONDS + experiment["totals"]["runs"] / 10_000):
                return client._ask("POST", f"{path}/cancel")
            experiment = client._ask("GET", path)
            if not task:
                progress(experiment["totals"]["runs"], experiment["items"] * experiment["repeat"])
        return experiment
    except BaseException as error:
        # A prompt's experiment goes on without us, unless the user has stopped it.
        if task or not isinstance(error, ApiError):
            with contextlib.suppress(ApiError):
                client._ask("POST", f"{path}/cancel", timeout=5)
        error.add_note(f'tellwhy.resume("{experiment["id"]}", ...) goes on from here')
        raise


def _draw(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r{done}/{total} runs", end="\n" if done == total else "", file=sys.stderr, flush=True)


@contextlib.contextmanager
def _loop_for(caller: _Caller) -> Iterator[asyncio.AbstractEventLoop]:
    """A loop in a thread of its own works also where one is running already, as in a notebook."""
    if caller.loop:
        yield caller.loop
        return
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    loop = runner.get_loop()
    ended = asyncio.Event()

    def serve() -> None:
        with runner:
            runner.run(ended.wait())

    threading.Thread(target=serve, name="tellwhy-experiment", daemon=True).start()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(ended.set)


async def _in_thread(function: Callable[..., Json], *arguments: Any, **options: Any) -> Json:
    caller = _Caller(asyncio.get_running_loop())
    running = asyncio.create_task(asyncio.to_thread(function, *arguments, **options, _caller=caller))
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        caller.stop.set()
        with contextlib.suppress(ApiError):
            await running  # it sends the runs that have ended
        raise
