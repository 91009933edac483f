"""Iterators that pass items on, run their source inside a span, and say how they ended."""

import inspect
import weakref
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Coroutine, Generator, Iterable
from typing import Any, Self, TypeVar

from opentelemetry import context

T = TypeVar("T")

_open: "weakref.WeakSet[_Watched]" = weakref.WeakSet()


def abandon_all() -> None:
    """At exit, when it would be too late to wait for the collector."""
    for stream in _open.copy():
        stream.finish(GeneratorExit())


def forget_all() -> None:
    """After a fork: they are the parent's to end."""
    _open.clear()


class _Watched:
    def __init__(
        self,
        source: Any,
        inside: context.Context,
        take: Callable[[Any], None],
        end: Callable[[BaseException | None], None],
    ) -> None:
        self._source, self._inside, self._take = source, inside, take
        self._end: Callable[[BaseException | None], None] | None = end
        _open.add(self)

    def finish(self, error: BaseException | None) -> None:
        end, self._end = self._end, None
        if end:
            end(None if isinstance(error, StopIteration | StopAsyncIteration) else error)

    def _enter(self) -> context.Context:
        outer = context.get_current()
        # A stream is mostly read inside its own block, where there is nothing to switch for each item.
        if outer is not self._inside:
            context.attach(self._inside)
        return outer

    def _leave(self, outer: context.Context) -> None:
        # A span that the source holds open across a `yield` stays current for the source alone.
        self._inside = context.get_current()
        if outer is not self._inside:
            context.attach(outer)

    def __del__(self) -> None:
        self.finish(GeneratorExit())


class Stream(_Watched, Generator[T, Any, Any]):
    _iterator: Any = None

    def send(self, value: Any) -> T:
        if self._iterator is None:
            self._iterator = iter(self._source)
        return self._resume(next, self._iterator) if value is None else self._resume(self._iterator.send, value)

    def throw(self, *error: Any) -> T:
        return self._resume(self._source.throw, *error)

    def close(self) -> None:
        outer = self._enter()
        try:
            if hasattr(self._source, "close"):
                self._source.close()
        finally:
            self._leave(outer)
            self.finish(GeneratorExit())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _resume(self, resume: Callable[..., T], *arguments: Any) -> T:
        outer = self._enter()
        try:
            item = resume(*arguments)
        except BaseException as error:
            self.finish(error)
            raise
        finally:
            self._leave(outer)
        self._take(item)
        return item


class AsyncStream(_Watched, AsyncGenerator[T, Any]):
    _iterator: Any = None

    def __anext__(self) -> Coroutine[Any, Any, T]:
        if self._iterator is None:
            self._iterator = aiter(self._source)
        return self._resume_async(self._iterator.__anext__)

    def asend(self, value: Any) -> Coroutine[Any, Any, T]:
        return self.__anext__() if value is None else self._resume_async(self._source.asend, value)

    def athrow(self, *error: Any) -> Coroutine[Any, Any, T]:
        return self._resume_async(self._source.athrow, *error)

    async def aclose(self) -> None:
        close = getattr(self._source, "aclose", None) or getattr(self._source, "close", None)
        outer = self._enter()
        try:
            if close and inspect.isawaitable(closing := close()):
                await closing
        finally:
            self._leave(outer)
            self.finish(GeneratorExit())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _resume_async(self, resume: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        outer = self._enter()
        try:
            item = await resume(*arguments)
        except BaseException as error:
            self.finish(error)
            raise
        finally:
            self._leave(outer)
        self._take(item)
        return item


class _EitherStream(Stream[T], AsyncStream[T]):
    """For a source that can be read both ways, as some gateways' can."""


def stream_class(source: object) -> type[Stream[Any]] | type[AsyncStream[Any]]:
    # An instrumentor's proxy has the methods of both sorts, and the `__class__` of what it wraps.
    if not issubclass(source.__class__, AsyncIterable):
        return Stream
    return _EitherStream if issubclass(source.__class__, Iterable) else AsyncStream
