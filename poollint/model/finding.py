"""What rules report, and what readers hand them to report."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import Any, Literal, NamedTuple

from poollint.model.origin import NOWHERE, Origin


class Severity(IntEnum):
    INFO = 0
    WARNING = 1
    ERROR = 2

    @property
    def label(self) -> str:
        return self.name.lower()


class Edit(NamedTuple):
    """A change to the value at `origin`, or with `rename` to its key."""

    origin: Origin
    text: str
    action: Literal["replace", "append", "rename"] = "replace"


class Remedy(NamedTuple):
    text: str  # an instruction, in lower case: "set maxReplicas to 14 (peak 390)"
    edit: Edit | None = None
    safe: bool = False  # the one right answer, so --fix may apply it; never a capacity choice


class Label(NamedTuple):
    origin: Origin
    text: str


class Row(NamedTuple):
    """One line of the working."""

    name: str
    formula: str
    figure: str
    note: str = ""
    origin: Origin = NOWHERE
    namespace: str = ""  # whose it is, so that a denial can fold other teams into one line


@dataclass(slots=True)
class Finding:
    subject: str  # the database, pooler, workload (namespace/name) or file that it is about
    message: str  # one sentence that stands alone
    labels: list[Label]  # the primary place first
    working: list[Row] = field(default_factory=list)
    remedies: list[Remedy] = field(default_factory=list)
    assumptions: tuple[str, ...] = ()  # any at all lower an error to a warning
    severity: Severity = Severity.ERROR  # left at ERROR, it becomes the rule's own
    # Tells apart one rule's findings on one subject. It holds no path, line or changing figure.
    aspect: str = ""
    excess: float = 0  # how far past the limit; a larger excess is a worse finding
    weight: float = 0  # of one blind spot in several environments, the heaviest is shown
    is_shared: bool = False  # of a server that clusters share: each adds its own remedies
    rule: str = ""
    environments: tuple[str, ...] = ()
    # What poollint cannot do, where that is all that is wrong. Such a finding is a warning unless
    # its rule is configured, and those with one cause are reported as one, with `members`.
    cause: str = ""
    members: tuple[Finding, ...] = ()

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.rule, self.subject, self.aspect


class Trouble(Enum):
    """What a reader can find wrong by itself. Each value is the rule that reports it."""

    INVALID = "setting-invalid"
    IGNORED = "setting-ignored"
    OVERRIDDEN = "setting-overridden"
    NOT_CHECKED = "input-not-checked"
    STALE = "declaration-stale"


# The rules that report what poollint cannot see.
UNRESOLVED, LIMIT_UNKNOWN = "value-unresolved", "database-limit-unknown"
BLIND_SPOTS = (UNRESOLVED, LIMIT_UNKNOWN, Trouble.NOT_CHECKED.value)
# Causes that more than their own rule must know.
GUESSED = "its pool size is a default, and what may override it was not read"
UNUSED = "no application was found to use it"
MAY_DEPLOY = "it may deploy a workload or size a database, in a form that poollint does not read"


class Reach(NamedTuple):
    """What is known of where an unread input could connect. With neither, it could be anywhere."""

    namespace: str = ""
    hosts: tuple[str, ...] = ()


@dataclass(slots=True)
class Problem:
    trouble: Trouble
    message: str  # one sentence that stands alone and holds no password
    origin: Origin
    remedy: Remedy | None = None
    aspect: str = ""  # as on Finding: the setting's name, usually
    assumed: str = ""  # why it is not proven, such as an unknown library version
    subject: str = ""  # left empty, it becomes the workload, else the file
    is_harmless: bool = False  # nothing shows it to be wrong, so it is only info
    # Of an input that was not checked. One that is `assumed` reaches no database.
    is_fault: bool = False  # its real consumer would certainly refuse it; nothing else is an error
    cause: str = ""  # a clause that all inputs with this cause and remedy share, word for word
    reach: Reach | None = Reach()  # noqa: RUF009 (None: it reaches no database)
    is_stock_server: bool = False  # a database's chart, whose limit is left at its default
    absent: str = ""  # the file or directory whose absence is the fault
    given: str = ""  # a digest of the values that it is given, by which an edit to them shows


def not_checked(what: str, cause: str, origin: Origin, cure: str, **details: Any) -> Problem:
    message = f"{what} was not checked: {cause}"
    return Problem(Trouble.NOT_CHECKED, message, origin, Remedy(cure), cause=cause, **details)


def partly_checked(what: str, why: str, origin: Origin, cure: str, **details: Any) -> Problem:
    """`why` is also its cause, unless it names something and `details` give a general one."""
    message = f"{what} was not checked in full: {why}"
    details.setdefault("cause", why)
    return Problem(Trouble.NOT_CHECKED, message, origin, Remedy(cure), **details)


class InputError(Exception):
    """A file that cannot be read or parsed. Whoever catches it reports it and carries on."""

    absent = ""  # as on Problem

    def __init__(
        self, cause: str, origin: Origin, cure: str = "", *, is_fault: bool = False
    ) -> None:
        super().__init__(cause)
        self.origin = origin
        self.cure = cure
        self.is_fault = is_fault  # as on Problem

    def problem(self, trouble: Trouble = Trouble.NOT_CHECKED) -> Problem:
        document = self.origin.document
        what = (document.path or document.label) if document else "an input"
        verb = "was not checked" if trouble is Trouble.NOT_CHECKED else "would be refused"
        message = f"{what} {verb}: {self}"
        return Problem(
            trouble, message, self.origin, self.remedy, is_fault=self.is_fault, cause=str(self)
        )

    @property
    def remedy(self) -> Remedy:
        action = "correct the file" if self.is_fault else "declare what it holds"
        return Remedy(self.cure or f"{action}, or list it under exclude in poollint.yaml")
