"""Runs the user's function on one item as a trace, and scores the answer with the user's evaluators."""

import asyncio
import inspect
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from opentelemetry import context

from ._context import in_experiment
from ._datasets import Item
from ._step import Step
from ._values import to_text, well_formed

Task = Callable[[Item], Any]
Evaluator = Callable[[Item, Any], Any]

_MAX_ANSWER_BYTES = 2 << 20
_MAX_NOTE_CHARS = 4000


@dataclass(frozen=True)
class Trials:
    experiment_id: str
    task: Task
    evaluators: Mapping[str, Evaluator]
    loop: asyncio.AbstractEventLoop
    """Where coroutines run. It is another thread's."""
    _awaiting: set[Future[Any]] = field(default_factory=set)

    def cancel(self) -> None:
        """Cancels the coroutines that are under way. A plain function cannot be stopped."""
        for future in self._awaiting.copy():
            future.cancel()

    def run(self, item: Item, repetition: int) -> dict[str, Any]:
        """Gives the run as the server takes it. It does not raise."""
        run: dict[str, Any] = {"item_id": item.id, "repetition": repetition, "scores": {}, "reasons": {}}
        culprit = ""
        token = context.attach(in_experiment(self.experiment_id))
        try:
            answer = self._answer(item, run)
            # Outside of the run's trace, whose cost and latency are those of the answer alone.
            for name, evaluator in self.evaluators.items():
                culprit = f"the evaluator {name} failed: "
                _add_score(run, name, self._awaited(evaluator(item, answer)))
        except BaseException as error:
            # Also after an evaluator's error: those that are raised on bad answers must not raise the mean.
            run |= {"answer": None, "scores": {}, "error": _note(f"{culprit}{type(error).__name__}: {error}")}
        finally:
            context.detach(token)
        return run

    def _answer(self, item: Item, run: dict[str, Any]) -> Any:
        with Step("experiment.run", {"input.value": item.input, "tellwhy.experiment.item_id": item.id}) as step:
            run["trace_id"] = step.trace_id if step.span.is_recording() else None
            started = time.perf_counter()
            answer = self._awaited(self.task(item))
            if isinstance(answer, AsyncIterator):
                answer = self._awaited(_joined(answer))
            elif isinstance(answer, Iterator):
                answer = "".join(map(to_text, answer))
            run["latency_ms"] = (time.perf_counter() - started) * 1000
            step.output(answer)
        run["answer"] = "" if answer is None else well_formed(to_text(answer))
        if len(run["answer"].encode()) > _MAX_ANSWER_BYTES:
            raise ValueError(f"an answer may have up to {_MAX_ANSWER_BYTES >> 20} MiB")
        return answer

    def _awaited(self, value: Any) -> Any:
        if not inspect.isawaitable(value):
            return value
        future = asyncio.run_coroutine_threadsafe(_outcome(value), self.loop)
        self._awaiting.add(future)
        future.add_done_callback(self._awaiting.discard)
        result, error = future.result()
        if error:
            raise error
        return result


async def _outcome(awaitable: Awaitable[Any]) -> tuple[Any, BaseException | None]:
    """A task that raised SystemExit would stop the loop."""
    try:
        return await awaitable, None
    except BaseException as error:
        return None, error


async def _joined(chunks: AsyncIterator[Any]) -> str:
    return "".join([to_text(chunk) async for chunk in chunks])


def _add_score(run: dict[str, Any], name: str, verdict: Any) -> None:
    value, reason = verdict if isinstance(verdict, tuple) else (verdict, None)
    if value is None:
        return
    if isinstance(value, str) or not math.isfinite(value) or abs(value) >= 1e14:
        raise ValueError(f"a score is a boolean or a number under 1e14, not {value!r}")
    run["scores"][name] = float(value)
    if reason is not None:
        run["reasons"][name] = _note(to_text(reason))


def _note(text: str) -> str:
    return well_formed(text[:_MAX_NOTE_CHARS])
