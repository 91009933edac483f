"""Spans for the application's own functions and blocks."""

import functools
import inspect
import sys
import types
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator, Mapping
from typing import Any, Literal, TypeVar, cast, overload

from opentelemetry import context

from ._faults import quietly
from ._step import Step

F = TypeVar("F", bound=Callable[..., Any])
Kind = Literal["chain", "tool", "agent", "retriever"]

_OPERATIONS = {"chain": "invoke_workflow", "tool": "execute_tool", "agent": "invoke_agent", "retriever": "retrieval"}


def span(name: str, *, kind: Kind = "chain", input: Any = None, attributes: Mapping[str, Any] | None = None) -> Step:
    """A span for a block of code."""
    return Step(name, {**_described(name, kind), "input.value": input, **(attributes or {})})


def _described(name: str, kind: Kind) -> dict[str, str]:
    actor = {f"gen_ai.{kind}.name": name} if kind in ("tool", "agent") else {}
    return {"gen_ai.operation.name": _OPERATIONS.get(kind, kind), **actor}


@overload
def observe(function: F, /) -> F: ...
@overload
def observe(
    *, name: str | None = None, kind: Kind = "chain", input: bool = True, output: bool = True
) -> Callable[[F], F]: ...
def observe(
    function: F | None = None,
    /,
    *,
    name: str | None = None,
    kind: Kind = "chain",
    input: bool = True,
    output: bool = True,
) -> F | Callable[[F], F]:
    """Makes each call a span, with its arguments, its result or what it yields, and its error."""

    def decorate(function: F) -> F:
        if isinstance(function, staticmethod | classmethod):
            return cast(F, type(function)(decorate(cast(F, function.__func__))))
        span_name = name or getattr(function, "__name__", type(function).__name__)
        described = _described(span_name, kind)
        parameters = _positional_names(function)

        def start(args: tuple[Any, ...], kwargs: dict[str, Any], parent: context.Context | None = None) -> Step:
            step = (Step if output else _StepWithoutOutput)(span_name, described, parent)
            if input and step.span.is_recording():
                _record_arguments(step, parameters, args, kwargs)
            return step

        return cast(F, functools.update_wrapper(_wrapper(function, start), function))

    return decorate if function is None else decorate(function)


class _StepWithoutOutput(Step):
    def output(self, value: Any) -> None:
        pass


def _positional_names(function: Callable[..., Any]) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]


@quietly
def _record_arguments(step: Step, names: list[str], args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
    named = {name: value for name, value in zip(names, args, strict=False) if name not in ("self", "cls")}
    if more := args[len(names) :]:
        named["args"] = more
    step.set({"input.value": (named | kwargs) or None})


def _wrapper(function: Callable[..., Any], start: Callable[..., Step]) -> Callable[..., Any]:
    """One of the same sort as the function, since frameworks choose how to call it by that."""

    def call(*args: Any, **kwargs: Any) -> Any:
        with start(args, kwargs) as step:
            return _recorded(step, function(*args, **kwargs))

    async def call_async(*args: Any, **kwargs: Any) -> Any:
        with start(args, kwargs) as step:
            return _recorded(step, await function(*args, **kwargs))

    if inspect.isgeneratorfunction(function):
        return _GeneratorFunction(function, _generate, start)
    if inspect.isasyncgenfunction(function):
        return _GeneratorFunction(function, _generate_async, start)
    return call_async if inspect.iscoroutinefunction(function) else call


def _recorded(step: Step, result: Any) -> Any:
    """Work that is returned undone, as by another decorator's wrapper, keeps the span open."""
    if inspect.isgenerator(result):
        stream = step.stream(result)
        return _relay(lambda: stream)
    if inspect.isasyncgen(result):
        async_stream = step.stream(_Unlisted(result))
        return _relay_async(lambda: async_stream)
    if inspect.iscoroutine(result):
        step._hold()
        return _awaited(step, result)
    step.output(result)
    return result


async def _awaited(step: Step, coroutine: Awaitable[Any]) -> Any:
    with step:
        step._end_stream(None)
        return _recorded(step, await coroutine)


def _generate(source: Generator[Any, Any, Any], begin: Callable[[], Step]) -> Generator[Any, Any, Any]:
    return _relay(lambda: begin().stream(source))


def _generate_async(source: AsyncGenerator[Any, Any], begin: Callable[[], Step]) -> AsyncGenerator[Any, Any]:
    return _relay_async(lambda: begin().stream(_Unlisted(source)))


def _relay(open_stream: Callable[[], Generator[Any, Any, Any]]) -> Generator[Any, Any, Any]:
    return (yield from open_stream())


async def _relay_async(open_stream: Callable[[], AsyncGenerator[Any, Any]]) -> AsyncGenerator[Any, Any]:
    stream = open_stream()
    resumed = stream.asend(None)
    while True:
        try:
            item = await resumed
        except StopAsyncIteration:
            return
        try:
            resumed = stream.asend((yield item))
        except BaseException as error:
            resumed = stream.athrow(error)


class _Unlisted:
    """A generator that the event loop does not learn of. A loop that shuts down closes all that it knows at once, and
    this one is closed by its relay."""

    def __init__(self, source: AsyncGenerator[Any, Any]) -> None:
        self.asend, self.athrow = source.asend, source.athrow

    def __aiter__(self) -> "_Unlisted":
        return self

    def __anext__(self) -> Awaitable[Any]:
        hooks = sys.get_asyncgen_hooks()
        sys.set_asyncgen_hooks(None, lambda _: None)
        try:
            return self.asend(None)
        finally:
            sys.set_asyncgen_hooks(*hooks)


class _GeneratorFunction(functools.partial[Any]):
    """Takes its parent when it is called, where a generator would when it is first read: often after the request's
    handler has returned. `inspect` sees through a `partial`, so it still counts as a generator function."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        relay, start = self.args
        return relay(self.func(*args, **kwargs), functools.partial(start, args, kwargs, context.get_current()))

    def __get__(self, instance: object, owner: object = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)
