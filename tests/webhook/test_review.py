import json
import random

import pytest

from poollint_webhook.admission.review import Answer, MalformedReviewError, parse_review
from poollint_webhook.outcome import Outcome
from tests.webhook.objects import deployment, review


def response(answer):
    return json.loads(answer.review("id"))["response"]


def test_warnings_are_cut_to_what_the_api_server_passes_on():
    given = ("two\n\tlines", "x" * 300, *(f"warning {n}" for n in range(20)))
    sent = response(Answer(Outcome.ADMITTED, warnings=given))["warnings"]
    assert sent[:2] == ["two lines", "x" * 253 + "..."]
    assert sent[13:] == ["warning 11", "and 8 more; run poollint check --cluster"]


@pytest.mark.parametrize(("outcome", "code"), [("denied", 403), ("retry", 503), ("failed", 500)])
def test_a_refusal_is_never_a_conflict(outcome, code):
    refusal = response(Answer(Outcome(outcome), "why"))
    assert (refusal["allowed"], refusal["status"]["code"]) == (False, code)


def test_an_update_needs_both_objects():
    sent = review(deployment("shop", "app"))
    sent["request"]["operation"] = "UPDATE"
    with pytest.raises(MalformedReviewError, match="missing from this UPDATE"):
        parse_review(json.dumps(sent).encode())


def test_a_field_of_the_wrong_type_is_refused_without_being_quoted():
    rng, refusals = random.Random(0), []
    for _ in range(300):
        sent = review(deployment("shop", "app"), deployment("shop", "app"))
        sent["request"][rng.choice(list(sent["request"]))] = rng.choice(
            ["hunter2", ["hunter2"], 1.5, None]
        )
        try:
            parse_review(json.dumps(sent).encode())
        except MalformedReviewError as error:
            refusals.append(str(error))
    assert len(refusals) > 200
    assert all(text.startswith("request") and "hunter2" not in text for text in refusals)
