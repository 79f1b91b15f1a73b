"""The HTTPS server, and the background work that runs beside it."""

import asyncio
import re
import signal
import ssl
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from http import HTTPStatus
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import ClientDisconnect

from poollint.errors import CannotRunError
from poollint.model.config import Config
from poollint.sources.cluster import ApiError
from poollint_webhook import logs
from poollint_webhook.admission.audit import Audit
from poollint_webhook.admission.decision import Caller
from poollint_webhook.admission.policy import Admission
from poollint_webhook.admission.review import (
    HARMLESS,
    MAX_REVIEW_BYTES,
    MalformedReviewError,
    parse_review,
)
from poollint_webhook.cluster.replica import Replica
from poollint_webhook.http.callers import IdentifyingProtocol, ask_for_certificates, is_trusted
from poollint_webhook.http.reload import Reloader, load_certificate
from poollint_webhook.settings import Settings

DEFAULT_TIMEOUT = 10
# Of the API server's timeout. An answer that comes after it is ignored, and the change let in.
BEGIN_WITHIN, ANSWER_WITHIN = 0.5, 0.6
# Longer than the API server keeps an idle connection, so that it never reuses a closed one.
KEEP_ALIVE_SECONDS = 120
SHUTDOWN_SECONDS = 30
# A ledger write comes back on a thread, which by default waits 5 ms for the busy event loop.
SWITCH_SECONDS = 0.0005


def serve(settings: Settings, read_config: Callable[[Path], Config]) -> None:
    logs.configure()
    sys.setswitchinterval(SWITCH_SECONDS)
    replica = Replica(settings)
    reloaders: list[Reloader] = []
    if path := settings.config:
        reloaders.append(
            Reloader("configuration", [path], lambda: replica.index.configure(read_config(path)))
        )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    pair = [settings.tls_cert, settings.tls_key]
    reloaders.append(Reloader("certificate", pair, partial(load_certificate, tls, *pair)))
    if settings.client_ca:
        ask_for_certificates(tls, settings.client_ca)
    config = uvicorn.Config(
        create_app(replica, reloaders),
        host=settings.host,
        port=settings.port,
        http=IdentifyingProtocol,
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    config.load()
    config.ssl = tls
    # uvicorn sends itself the signal again once it has drained, which would not exit with 0.
    signal.signal(signal.SIGTERM, lambda *_: logs.info("stopped"))
    try:
        uvicorn.Server(config).run()
    except SystemExit:
        raise CannotRunError(f"cannot listen on {settings.host}:{settings.port}") from None


def create_app(replica: Replica, reloaders: list[Reloader]) -> FastAPI:
    admission, metrics, settings = Admission(replica), replica.metrics, replica.settings

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        background = asyncio.create_task(_maintain(replica, reloaders))
        yield
        background.cancel()

    app = FastAPI(lifespan=lifespan, openapi_url=None)

    def refuse(status: HTTPStatus, cause: str, why: str) -> Response:
        metrics.errors.labels(cause).inc()
        return PlainTextResponse(f"{why}\n", status)

    @app.post("/validate")
    async def validate(request: Request) -> Response:
        began = time.monotonic()
        if settings.client_ca and not is_trusted(request.scope, settings.client_names):
            return refuse(
                HTTPStatus.FORBIDDEN, "unverified", "a review needs a trusted client certificate"
            )
        try:
            if (body := await _read_body(request)) is None:
                why = f"a review may hold at most {MAX_REVIEW_BYTES} bytes"
                return refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "oversized", why)
            review = parse_review(body)
        except ClientDisconnect:
            return refuse(HTTPStatus.REQUEST_TIMEOUT, "late", "the caller has left")
        except MalformedReviewError as error:
            return refuse(HTTPStatus.BAD_REQUEST, "malformed", f"not an AdmissionReview: {error}")
        timeout = _timeout(request)
        caller = Caller(review, began + BEGIN_WITHIN * timeout, request.is_disconnected)
        answer = await admission.answer(caller, began + ANSWER_WITHIN * timeout - time.monotonic())
        if answer is not HARMLESS and (
            time.monotonic() - began > timeout or await caller.has_left()
        ):
            metrics.errors.labels("late").inc()
        metrics.decisions.labels(answer.outcome.value).inc()
        metrics.latency.observe(time.monotonic() - began)
        return Response(answer.review(review.uid), media_type="application/json")

    @app.get("/healthz")
    async def healthz() -> Response:
        return PlainTextResponse("ok\n")

    @app.get("/readyz")
    async def readyz() -> Response:
        why = replica.why_unready
        status = HTTPStatus.SERVICE_UNAVAILABLE if why else HTTPStatus.OK
        return PlainTextResponse(f"{why or 'ok'}\n", status)

    @app.get("/metrics")
    async def serve_metrics() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return app


async def _read_body(request: Request) -> bytes | None:
    """None if it is too large."""
    chunks, size = [], 0
    async for chunk in request.stream():
        size += len(chunk)
        if size > MAX_REVIEW_BYTES:
            return None
        chunks.append(chunk)
    return b"".join(chunks)


def _timeout(request: Request) -> int:
    given = re.fullmatch(rb"timeout=(\d\d?)s", request.scope["query_string"])
    return int(given[1]) if given else DEFAULT_TIMEOUT


async def _maintain(replica: Replica, reloaders: list[Reloader]) -> None:
    async def every(seconds: float, name: str, work: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await work()
            except ApiError as error:
                replica.metrics.errors.labels("api").inc()
                logs.warning(f"{name} must wait", cause=str(error))
            except Exception:
                replica.metrics.errors.labels("internal").inc()
                logs.bug(f"{name} failed")
            await asyncio.sleep(seconds)

    async def reload() -> None:
        for reloader in reloaders:
            reloader.poll()
            replica.metrics.reload_failed.labels(reloader.what).set(bool(reloader.refusal))

    async def keep_current() -> None:
        replica.ledger.expire()
        await replica.refresher.settle()

    async def read_news() -> None:
        """At once, so that the next request does not have to."""
        await replica.cache.has_news.wait()
        replica.cache.has_news.clear()
        await replica.refresher.read_all()

    settings = replica.settings
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(every(1, "reloading", reload))
        await replica.start()
        tasks.create_task(every(0.25, "reading changes", keep_current))
        tasks.create_task(every(0, "reading a change", read_news))
        tasks.create_task(every(1, "sending Events", replica.events.send))
        tasks.create_task(every(settings.watch_seconds, "tidying", replica.tidy))
        tasks.create_task(every(settings.audit_seconds, "the audit", Audit(replica).run))
