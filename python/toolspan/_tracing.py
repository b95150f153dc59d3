"""Spans, on the program's own OpenTelemetry. A program that has not imported it pays nothing."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from . import _core
from ._warn import warn

if TYPE_CHECKING:
    from opentelemetry.trace import Span, Tracer, TracerProvider

_FAILED = "The tracer failed, and the call went on"


def tracer() -> Tracer | None:
    """None until the program has set a tracer provider."""
    api = sys.modules.get("opentelemetry.trace")
    # Another thread may be in the midst of importing it.
    if api is None or not hasattr(api, "get_tracer_provider"):
        return None
    provider = api.get_tracer_provider()
    return (
        None
        if isinstance(provider, (api.ProxyTracerProvider, api.NoOpTracerProvider))
        else _tracer_of(provider)
    )


@lru_cache(maxsize=1)
def _tracer_of(provider: TracerProvider) -> Tracer:
    return provider.get_tracer("toolspan")


@contextmanager
def span_of(trail: _core.Trail, tracer: Tracer) -> Iterator[None]:
    from opentelemetry.trace import use_span

    try:
        span = _start(trail, tracer)
    except Exception as error:
        warn(_FAILED, error)
        span = None
    if span is None:
        yield
        return
    try:
        # An exception's message may hold a secret.
        with use_span(span, record_exception=False, set_status_on_exception=False):
            yield
    finally:
        _end(trail, span)


def _start(trail: _core.Trail, tracer: Tracer) -> Span:
    start = json.loads(_core.span_start(trail))
    span = tracer.start_span(start["name"], attributes=dict(start["attributes"]))
    context = span.get_span_context()
    trace = {
        "trace_id": f"{context.trace_id:032x}",
        "span_id": f"{context.span_id:016x}",
        "flags": context.trace_flags,
        "state": context.trace_state.to_header(),
    }
    _core.join_trace(trail, json.dumps(trace), os.environ.get("OTEL_PROPAGATORS", ""))
    return span


def _end(trail: _core.Trail, span: Span) -> None:
    from opentelemetry.trace import StatusCode

    end = json.loads(_core.span_end(trail))
    try:
        span.set_attributes(dict(end["attributes"]))
        if end["failed"]:
            span.set_status(StatusCode.ERROR)
        span.end()
    except Exception as error:
        warn(_FAILED, error)
