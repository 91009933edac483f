"""One attempt to post an OTLP request, over HTTP or gRPC.

OpenTelemetry's exporters hide the reply, which says what was rejected, and their rules for retries differ by version.
"""

import gzip
import importlib.metadata
import os
import time
import zlib
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any, Literal

import requests
from google.protobuf.message import DecodeError, Message  # type: ignore[import-untyped, unused-ignore]
from google.rpc.error_details_pb2 import RetryInfo  # type: ignore[import-untyped, unused-ignore]
from google.rpc.status_pb2 import Status  # type: ignore[import-untyped, unused-ignore]

Signal = Literal["traces", "logs"]

_RETRYABLE_STATUSES = (429, 502, 503, 504)
_RETRYABLE_GRPC_CODES = ("CANCELLED", "DEADLINE_EXCEEDED", "ABORTED", "OUT_OF_RANGE", "UNAVAILABLE", "DATA_LOSS")
_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {"gzip": gzip.compress, "deflate": zlib.compress}


class ExportError(Exception):
    """`retry_after` is the least wait in seconds, or None if another attempt would not help."""

    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


def variable(signal: Signal, name: str) -> str:
    own = os.environ.get(f"OTEL_EXPORTER_OTLP_{signal.upper()}_{name}")
    return (own or os.environ.get(f"OTEL_EXPORTER_OTLP_{name}", "")).strip()


class Http:
    def __init__(self, signal: Signal, url: str | None, headers: dict[str, str]) -> None:
        base = url or os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT") or "http://localhost:4318"
        own = None if url else os.environ.get(f"OTEL_EXPORTER_OTLP_{signal.upper()}_ENDPOINT")
        self._endpoint = own or f"{base.rstrip('/')}/v1/{signal}"
        self._headers = {"content-type": "application/x-protobuf", **headers}
        compression = variable(signal, "COMPRESSION").lower()
        self._compress = _COMPRESSORS.get(compression)
        if self._compress:
            self._headers["content-encoding"] = compression
        self._verify = variable(signal, "CERTIFICATE") or True
        certificate = variable(signal, "CLIENT_CERTIFICATE")
        key = variable(signal, "CLIENT_KEY")
        self._certificate = (certificate, key) if certificate and key else certificate or None
        supplied = _supplied_session(signal)
        self._session = supplied or requests.Session()
        self._is_supplied = supplied is not None
        self._prepared: tuple[requests.PreparedRequest, Mapping[str, Any]] | None = None

    def post(self, request: Message, timeout: float) -> bytes:
        body = request.SerializePartialToString()
        try:
            reply = self._send(self._compress(body) if self._compress else body, timeout)
        except requests.exceptions.SSLError as error:
            raise ExportError(type(error).__name__) from None
        except (requests.ConnectionError, requests.Timeout) as error:
            # The message would show the URL, which may hold a password.
            raise ExportError(type(error).__name__, retry_after=0) from None
        if reply.status_code < 300:
            return reply.content
        reason = f"HTTP {reply.status_code} {_message(reply) or reply.reason}"
        if reply.status_code in _RETRYABLE_STATUSES:
            raise ExportError(reason, _seconds_until(reply.headers.get("retry-after", "")))
        raise ExportError(reason)

    def close(self) -> None:
        self._session.close()

    def _send(self, body: bytes, timeout: float) -> requests.Response:
        session = self._session
        if self._is_supplied:
            return session.post(
                self._endpoint,
                data=body,
                headers=self._headers,
                timeout=timeout,
                verify=self._verify,
                cert=self._certificate,
            )
        # `post` would parse the URL, scan the environment for proxies and look for `.netrc` for every batch.
        if self._prepared is None:
            self._prepared = (
                session.prepare_request(requests.Request("POST", self._endpoint, self._headers)),
                session.merge_environment_settings(self._endpoint, {}, None, self._verify, self._certificate),
            )
        template, settings = self._prepared
        request = template.copy()
        request.prepare_body(body, None)
        if session.cookies:
            request.prepare_cookies(session.cookies)
        return session.send(request, timeout=timeout, **settings)


def _supplied_session(signal: Signal) -> requests.Session | None:
    """OpenTelemetry lets a package supply the session, as Google Cloud's does to sign requests."""
    for scope in ("", f"{signal.upper()}_"):
        if name := os.environ.get(f"OTEL_PYTHON_EXPORTER_OTLP_HTTP_{scope}CREDENTIAL_PROVIDER"):
            for provider in importlib.metadata.entry_points(group="opentelemetry_otlp_credential_provider", name=name):
                session: requests.Session = provider.load()()
                return session
            raise ValueError(f"the credential provider {name} is not installed")
    return None


def _message(refusal: requests.Response) -> str:
    try:
        return str(Status.FromString(refusal.content).message)
    except DecodeError:
        return ""


def _seconds_until(retry_after: str) -> float:
    if retry_after.strip().isdecimal():
        return float(retry_after)
    try:
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    except ValueError:
        return 0


class Grpc:
    def __init__(self, make_exporter: Callable[[], Any]) -> None:
        """OpenTelemetry's exporter is used for its channel, which it sets up from the variables."""
        self._make_exporter = make_exporter
        self._exporter = make_exporter()

    def post(self, request: Message, timeout: float) -> bytes:
        grpc = importlib.import_module("grpc")
        try:
            reply: Message = self._exporter._client.Export(request, metadata=self._exporter._headers, timeout=timeout)
        except grpc.RpcError as error:
            code = error.code().name
            if code == "UNAVAILABLE":
                # A channel that has lost its server waits up to two minutes before it connects again.
                self._exporter.shutdown()
                self._exporter = self._make_exporter()
            raise ExportError(f"gRPC {code} {error.details()}", _grpc_retry_after(error)) from None
        return bytes(reply.SerializeToString())

    def close(self) -> None:
        self._exporter.shutdown()


def _grpc_retry_after(error: Any) -> float | None:
    code = error.code().name
    status = Status.FromString(dict(error.trailing_metadata() or ()).get("grpc-status-details-bin", b""))
    info = RetryInfo()
    has_delay = any(detail.Unpack(info) for detail in status.details)
    if code in _RETRYABLE_GRPC_CODES or (code == "RESOURCE_EXHAUSTED" and has_delay):
        return float(info.retry_delay.ToTimedelta().total_seconds())
    return None
