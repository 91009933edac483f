"""A span that is being recorded."""

from collections.abc import AsyncIterable, Iterable, Mapping
from types import TracebackType
from typing import Any, Self, TypeVar, overload

from opentelemetry import context, trace

from ._faults import quietly
from ._streams import AsyncStream, Stream, stream_class
from ._values import to_text

T = TypeVar("T")

_SCALARS = (str, int, float)
_MAX_STREAMED_CHARS = 1_000_000  # an endless generator must not fill the memory

_tracer = trace.get_tracer("tellwhy")


def use_provider(provider: trace.TracerProvider) -> None:
    global _tracer
    _tracer = provider.get_tracer("tellwhy")


def as_attributes(values: Mapping[str, Any]) -> dict[str, Any]:
    """Leaves out None, and writes what is not a scalar as JSON, which every back end takes."""
    return {
        key: value if isinstance(value, _SCALARS) else to_text(value)
        for key, value in values.items()
        if value is not None
    }


class Step:
    """Starts when it is made. `with` makes it the parent of new spans, and ends it."""

    def __init__(self, name: str, attributes: Mapping[str, Any], parent: context.Context | None = None) -> None:
        self.span = _tracer.start_span(name, parent)
        self._context = trace.set_span_in_context(self.span, parent)
        self._ended = False
        self._in_block = False
        self._stream_is_open = False
        self._streamed: list[str] = []
        self._streamed_chars = 0
        self._stream_error: BaseException | None = None
        self._end_time: int | None = None
        self.set(attributes)

    @property
    def trace_id(self) -> str:
        return trace.format_trace_id(self.span.get_span_context().trace_id)

    @quietly
    def set(self, attributes: Mapping[str, Any]) -> None:
        if self.span.is_recording() and (recorded := as_attributes(attributes)):
            self.span.set_attributes(recorded)

    def output(self, value: Any) -> None:
        if value is not None and self.span.is_recording():
            self.set({"output.value": to_text(value)})

    @overload
    def stream(self, source: Iterable[T]) -> Stream[T]: ...
    @overload
    def stream(self, source: AsyncIterable[T]) -> AsyncStream[T]: ...
    def stream(self, source: Iterable[T] | AsyncIterable[T]) -> Stream[T] | AsyncStream[T]:
        """Passes the items on and records them. The span stays open until the stream ends, fails or is dropped."""
        self._hold()
        return stream_class(source)(source, self._context, self._take, self._end_stream)

    def end(self, error: BaseException | None = None) -> None:
        if self._ended:
            return
        self._ended = True
        if self.span.is_recording():
            self._finish(error)
            self._note(error)
        self.span.end(self._end_time)

    def __enter__(self) -> Self:
        self._in_block, self._outer = True, context.get_current()
        context.attach(self._context)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        # Not `detach`: a generator may go on in another thread or task, where the token is void. And one that is
        # collected is closed in the midst of unrelated code, whose context must stay.
        if not isinstance(error, GeneratorExit) or context.get_current() is self._context:
            context.attach(self._outer)
        self._in_block = False
        if error or not self._stream_is_open:
            self.end(error or self._stream_error)

    def _hold(self) -> None:
        """Keeps the span open after its block, until `_end_stream`."""
        self._stream_is_open = True

    def _take(self, item: Any) -> None:
        if self._streamed_chars > _MAX_STREAMED_CHARS or not self.span.is_recording():
            return
        if text := (item if isinstance(item, str) else to_text(item) + "\n"):
            self._streamed_chars += len(text)
            self._streamed.append(text)
        if self._streamed_chars > _MAX_STREAMED_CHARS:
            self._streamed.append("…[cut]")

    def _end_stream(self, error: BaseException | None) -> None:
        self._stream_is_open, self._stream_error = False, error
        if not self._in_block:
            self.end(error)

    def _finish(self, error: BaseException | None) -> None:
        if self._streamed:
            self.output("".join(self._streamed))

    @quietly
    def _note(self, error: BaseException | None) -> None:
        if isinstance(error, Exception):
            self.span.set_attribute("error.type", type(error).__qualname__)
            self.span.set_status(trace.StatusCode.ERROR, f"{type(error).__name__}: {error}")
            self.span.record_exception(error)
        elif error:
            self.span.set_attribute("tellwhy.abandoned", True)  # closed, cancelled or interrupted
