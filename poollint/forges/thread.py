"""One comment among a pull request's, written once and then updated in place."""

import time
from abc import ABC, abstractmethod
from typing import Any

from poollint.errors import CannotRunError
from poollint.forges.api import Api, BusyError, ForgeError

_TRIES = 4
_MAX_WAIT_SECONDS = 180  # in all


class Thread(ABC):
    """Made from what the command line says. CI's variables fill in the rest."""

    api: Api
    base: str | None  # the revision that the job's request would be merged into
    comments: str  # the path that lists and takes comments
    token: str
    token_advice: str  # what a token needs in order to comment

    @abstractmethod
    def is_ours(self, comment: Any) -> bool:
        """Anyone can copy the marker, so the author must be the token's owner."""

    @abstractmethod
    def update(self, comment: Any, body: str) -> None: ...

    def publish(self, marker: str, text: str, *, only_update: bool) -> str:
        """Says what was done. Each try looks again, since a post that failed may have landed."""
        waited = 0.0
        for attempt in range(_TRIES - 1):
            try:
                return self._publish(marker, text, only_update)
            except BusyError as error:
                wait = error.seconds(attempt)
                waited += wait
                if waited > _MAX_WAIT_SECONDS:
                    raise
                time.sleep(wait)
        return self._publish(marker, text, only_update)

    def _publish(self, marker: str, text: str, only_update: bool) -> str:
        body = f"{marker}\n{text}"
        try:
            comments = self.api.pages(f"{self.comments}?per_page=100")
            marked = (each for each in comments if (each.get("body") or "").startswith(marker))
            ours = next(filter(self.is_ours, marked), None)
            if ours and ours["body"].strip() == body.strip():
                return "the comment is up to date"
            if ours:
                self.update(ours, body)
                return "updated the comment"
        except (AttributeError, KeyError, TypeError):
            raise ForgeError(f"{self.api.url.host} did not answer with comments") from None
        if only_update:
            return "nothing to comment on"
        self.api.call("POST", self.comments, {"body": body})
        return "posted a comment"


def required(value: object, option: str) -> str:
    if not value:
        raise CannotRunError(f"this is not a pull or merge request's job, so give {option}")
    return str(value)
