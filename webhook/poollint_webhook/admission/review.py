"""The AdmissionReview that the API server sends, and the one that it gets back."""

from __future__ import annotations

from http import HTTPStatus
from typing import Literal, NamedTuple

import orjson
from pydantic import BaseModel, Field, SkipValidation, ValidationError, model_validator

from poollint.sources.objects import Json, dig
from poollint_webhook.outcome import Outcome

# The API server takes objects of up to 3 MiB, and a review holds two.
MAX_REVIEW_BYTES = 7 * 1024 * 1024
# Past these the API server cuts warnings or drops them.
MAX_WARNINGS, MAX_WARNING_LENGTH = 15, 256
API_VERSION = "admission.k8s.io/v1"


class MalformedReviewError(Exception):
    """Its text quotes nothing from the request."""


class _Resource(BaseModel):
    group: str = ""
    resource: str


class User(BaseModel):
    username: str = ""
    uid: str = ""
    groups: list[str] | None = None
    extra: SkipValidation[Json | None] = None


class Request(BaseModel):
    uid: str
    operation: Literal["CREATE", "UPDATE", "DELETE", "CONNECT"]
    resource: _Resource
    subresource: str = Field("", alias="subResource")
    namespace: str = ""
    user: User = Field(User(), alias="userInfo")
    new: SkipValidation[Json | None] = Field(None, alias="object")
    old: SkipValidation[Json | None] = Field(None, alias="oldObject")
    dry_run: bool = Field(False, alias="dryRun")
    options: SkipValidation[Json | None] = None

    @property
    def is_apply(self) -> bool:
        return dig(self.options, "fieldManager") in ("kubectl", "kubectl-client-side-apply")

    @model_validator(mode="after")
    def _has_its_objects(self) -> Request:
        expected = {"CREATE": [self.new], "UPDATE": [self.new, self.old]}.get(self.operation, [])
        for body in expected:
            if not isinstance(dig(body, "metadata", "name"), str):
                raise ValueError(
                    f"an object with a metadata.name is missing from this {self.operation}"
                )
        return self


class _Review(BaseModel):
    api_version: Literal["admission.k8s.io/v1"] = Field(alias="apiVersion")
    request: Request


def parse_review(data: bytes) -> Request:
    try:
        return _Review.model_validate(orjson.loads(data)).request
    except orjson.JSONDecodeError:
        raise MalformedReviewError("the body is not JSON") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the body"
        raise MalformedReviewError(f"{place}: {first['msg']}") from None


# Never 409, which kubectl takes for a write conflict and retries in silence.
_REFUSALS = {
    Outcome.DENIED: (HTTPStatus.FORBIDDEN, "Forbidden"),
    Outcome.RETRY: (HTTPStatus.SERVICE_UNAVAILABLE, "ServiceUnavailable"),
    Outcome.FAILED: (HTTPStatus.INTERNAL_SERVER_ERROR, "InternalError"),
}


class Answer(NamedTuple):
    outcome: Outcome
    message: str = ""  # why it was, or would have been, refused
    warnings: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        return self.message.partition("\n")[0]

    def review(self, uid: str) -> bytes:
        response: Json = {"uid": uid, "allowed": self.outcome not in _REFUSALS}
        if self.outcome in _REFUSALS:
            code, reason = _REFUSALS[self.outcome]
            response["status"] = {"code": code, "reason": reason, "message": self.message}
        if self.message:
            response["auditAnnotations"] = {self.outcome.value: self.headline}
        if self.warnings:
            response["warnings"] = _deliverable(self.warnings)
        review = {"apiVersion": API_VERSION, "kind": "AdmissionReview", "response": response}
        return orjson.dumps(review)


HARMLESS = Answer(Outcome.HARMLESS)


def _deliverable(warnings: tuple[str, ...]) -> list[str]:
    # A warning that holds a line break or a tab is dropped without a word.
    lines = [" ".join(warning.split()) for warning in dict.fromkeys(warnings)]
    if len(lines) > MAX_WARNINGS:
        rest = len(lines) - MAX_WARNINGS + 1
        lines[-rest:] = [f"and {rest} more; run poollint check --cluster"]
    cut = MAX_WARNING_LENGTH - len("...")
    return [line if len(line) <= MAX_WARNING_LENGTH else line[:cut] + "..." for line in lines]
