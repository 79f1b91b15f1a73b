"""Prometheus's HTTP API. Credentials go to the address that was given, and are never printed."""

import math
import ssl
import time
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import Any, NamedTuple

import httpx
import orjson

from poollint import __version__
from poollint.errors import CannotRunError

Labels = tuple[tuple[str, str], ...]
Samples = dict[int, float]  # by the time at which a window ends
Series = dict[Labels, Samples]
_AT_ONCE = 3  # Prometheus gives a query one core
_LONGEST_PART_SECONDS = 86_400
_MAX_HALVINGS = 5
_TRIES = 3
_RETRY_SECONDS = 1
# How Prometheus, Thanos and Mimir say that a shorter range may succeed.
_TOO_MUCH = "too many samples", "exceed", "limit", "timed out", "timeout"
_ADVICE = {
    401: "set POOLLINT_PROMETHEUS_TOKEN or POOLLINT_PROMETHEUS_BASIC_AUTH, and --tenant for Mimir",
    403: "the credentials may not query it",
    404: "give the address that /api/v1/query lies under; Mimir's ends in /prometheus",
}


class Windows(NamedTuple):
    """In seconds."""

    start: int
    end: int
    step: int


class _TooMuchError(CannotRunError):
    """The query is too large or too slow for the server's limits."""


class Prometheus:
    def __init__(
        self, url: str, headers: Mapping[str, str], ca_file: str | None, seconds: float
    ) -> None:
        try:
            address = httpx.URL(url.rstrip("/") + "/api/v1/")
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise CannotRunError("--prometheus takes an address such as https://HOST/PATH")
        if address.userinfo:
            raise CannotRunError("put the user and password in POOLLINT_PROMETHEUS_BASIC_AUTH")
        if not all(value.isascii() and value.isprintable() for value in headers.values()):
            raise CannotRunError("the token or tenant holds a character that a header cannot")
        try:
            trusted = ssl.create_default_context(cafile=ca_file) if ca_file else True
        except OSError:
            raise CannotRunError(f"{ca_file} holds no certificate in PEM form") from None
        self._host, self._seconds = address.host, seconds
        self._credential = headers.get("Authorization", "").partition(" ")[2]
        self._client = httpx.Client(
            base_url=address,
            headers={"User-Agent": f"poollint/{__version__}", **headers},
            verify=trusted,
            timeout=seconds + 5,  # so that the server's own time-out comes first
        )
        self.requests = 0

    def values_of(self, label: str, selector: str, windows: Windows) -> list[str]:
        span = {"match[]": selector, "start": windows.start, "end": windows.end}
        return sorted(map(str, self._ask("GET", f"label/{label}/values", span) or ()))

    def over(self, queries: Mapping[str, str], windows: Windows) -> dict[str, Series]:
        """By each query's name, each series' value in each window. A request covers a day."""
        found: dict[str, Series] = {name: defaultdict(dict) for name in queries}
        start, end, step = windows
        length = max(1, _LONGEST_PART_SECONDS // step) * step
        firsts = range(start + step, end + 1, length)
        days = [Windows(first, min(end, first + length - step), step) for first in firsts]
        parts = list(product(queries, days))
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            answers = pool.map(lambda part: self._gather(queries[part[0]], part[1], 0), parts)
            for (name, _), answer in zip(parts, answers, strict=True):
                for labels, samples in answer:
                    found[name][labels] |= samples
        return found

    def _gather(self, query: str, part: Windows, depth: int) -> list[tuple[Labels, Samples]]:
        start, end, step = part
        asked = {"query": query, **part._asdict(), "timeout": self._seconds}
        try:
            data = self._ask("POST", "query_range", asked)
        except _TooMuchError:
            if start == end or depth == _MAX_HALVINGS:
                raise
            middle = start + (end - start) // step // 2 * step
            halves = Windows(start, middle, step), Windows(middle + step, end, step)
            return [each for half in halves for each in self._gather(query, half, depth + 1)]
        try:
            return [
                (tuple(sorted(each["metric"].items())), _finite(each.get("values", ())))
                for each in data["result"]
            ]
        except (LookupError, TypeError, ValueError, AttributeError):
            raise CannotRunError(f"{self._host} did not answer as Prometheus does") from None

    def _ask(self, method: str, path: str, fields: dict[str, Any]) -> Any:
        # Thanos would otherwise leave out a store that is down, and a peak with it.
        fields = fields | {"partial_response": "false"}
        for attempt in range(1, _TRIES + 1):
            response = self._send(method, path, fields)
            body = _json(response)
            is_busy = response.status_code in (429, 502, 503) and body.get("errorType") != "timeout"
            if not is_busy or attempt == _TRIES:
                break
            time.sleep(_RETRY_SECONDS * attempt)
        if not (response.is_success and body.get("status") == "success"):
            raise self._refusal(response, body)
        # PromQL's own remarks are about the query. Any other warning means that data is missing.
        if missing := [w for w in body.get("warnings") or () if not str(w).startswith("PromQL ")]:
            raise CannotRunError(f"{self._host} gave a partial answer: {self._quoted(missing[0])}")
        return body.get("data")

    def _send(self, method: str, path: str, fields: dict[str, Any]) -> httpx.Response:
        self.requests += 1
        try:
            if method == "GET":
                return self._client.get(path, params=fields)
            return self._client.post(path, data=fields)
        except httpx.ReadTimeout:
            raise _TooMuchError(f"{self._host} took too long; raise --timeout") from None
        except httpx.HTTPError as error:
            cause = f"{self._host} did not answer ({type(error).__name__})"
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                cause = f"the certificate of {self._host} is not trusted; give its CA to --ca-file"
            raise CannotRunError(cause) from None

    def _refusal(self, response: httpx.Response, body: dict[str, Any]) -> CannotRunError:
        status, said = response.status_code, self._quoted(body.get("error", ""))
        cause = f"{self._host} answered {status}"
        if status == 504 or any(words in said for words in _TOO_MUCH):
            return _TooMuchError(f"{cause}: {said or 'a time-out'}; narrow the series with --match")
        if response.is_redirect:
            return CannotRunError(f"{cause}, a redirect, which is not followed with credentials")
        return CannotRunError(f"{cause}: {_ADVICE.get(status) or said or 'is it Prometheus?'}")

    def _quoted(self, words: object) -> str:
        return (str(words).replace(self._credential or "\0", "***"))[:200]


def _finite(pairs: Any) -> Samples:
    return {round(at): value for at, text in pairs if math.isfinite(value := float(text))}


def _json(response: httpx.Response) -> dict[str, Any]:
    try:
        body = orjson.loads(response.content)
    except orjson.JSONDecodeError:
        return {}
    return body if isinstance(body, dict) else {}
