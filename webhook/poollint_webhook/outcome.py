"""How an admission request can end. Answers, logs and metrics all use these names."""

from enum import StrEnum


class Outcome(StrEnum):
    HARMLESS = "harmless"  # it cannot raise demand or lower a limit
    ADMITTED = "admitted"
    OVERRIDDEN = "overridden"
    WOULD_DENY = "would_deny"  # in warn or audit mode
    DENIED = "denied"
    RETRY = "retry"
    UNCHECKED = "unchecked"  # an internal error, under the failure policy Ignore
    FAILED = "failed"  # the same, under Fail
