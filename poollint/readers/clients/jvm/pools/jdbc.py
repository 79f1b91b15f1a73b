"""Where a JDBC URL leads, and what the PostgreSQL driver does to the session there."""

import re
from dataclasses import dataclass

from poollint.model.finding import Edit, Problem, Remedy, Trouble
from poollint.model.origin import Origin
from poollint.model.pool import Address, Feature, Pool, SessionUse
from poollint.model.quantity import Quantity, Setting, known
from poollint.model.text import HOLE, Gap, Text
from poollint.parsing import sql
from poollint.parsing.urls import host_gap, is_embedded, parse_url
from poollint.parsing.versions import Version
from poollint.readers.clients.jvm.config.section import java_number
from poollint.readers.clients.jvm.config.settings import Settings, Value, is_editable

_NO_FLOAT_DIGITS_SINCE = (42, 7, 5)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_LOCAL_DATABASE = re.compile(r"^jdbc:postgresql:(?!//)/?")
_REFUSED_URL = re.compile(
    rf"""(?P<quoted>["'])|(?P<scheme>(?:jdbc:postgres|postgres(?:ql)?|mysql)://)"""
    rf"|(?P<slash>jdbc:postgresql://[^/?{HOLE}]+(?:\?|$))"
)
_URL_FAULTS = {
    "quoted": ("has quotation marks as part of its value", "remove the quotation marks"),
    "scheme": ("has the wrong scheme", "start it with jdbc:postgresql:// or jdbc:mysql://"),
    "slash": ("has no slash after its host", "add a slash and the database's name"),
}
_NO_NAMED_STATEMENTS = "prepareThreshold=0"
ON_THE_ROLE = "and set it on the database role instead (ALTER ROLE ... SET {} = ...)"


@dataclass(slots=True)
class Target:
    address: Address
    url: Value | None
    parameters: dict[str, Text]  # the URL's, over the driver properties
    in_url: dict[str, str]

    def string(self, name: str) -> str:
        return self.parameters[name].value if name in self.parameters else ""


def is_in_process(url: Value | None) -> bool:
    """Whether the URL is of a database that lives in the process, or in a test's container."""
    return url is not None and (is_embedded(url.text.value) or url.text.value[:8] == "jdbc:tc:")


def url_problems(url: Text, blind: bool) -> list[Problem]:
    if not (refused := _REFUSED_URL.match(url.value)):
        return []
    fault, cure = _URL_FAULTS[str(refused.lastgroup)]
    message = f"{url.name or 'the URL'} {fault}, so no JDBC driver accepts it"
    doubt = url.assumed or blind * "the image does not rewrite the URL"
    return [Problem(Trouble.INVALID, message, url.origin, Remedy(cure), url.name, doubt)]


def find_target(
    settings: Settings,
    url: Value | None,
    user: Value | None,
    variable: str,
    origin: Origin,
    properties: dict[str, Value] | None = None,
) -> Target:
    """`variable` is the one that would set or override the URL, if there is such a thing."""
    parameters = {name: value.text for name, value in (properties or {}).items()}
    in_url: dict[str, str] = {}
    parsed = url and parse_url(_with_host(url.text))
    if url and parsed:
        address, in_url = parsed.address, parsed.parameters
        for name, value in in_url.items():
            parameters[name] = url.text.with_value(value)
        _doubt_host(address, url, settings.gap(variable) if variable else None)
    elif url:
        gap = Gap("its URL is not one that poollint reads") if url.text.complete else None
        address = Address(engine="", origin=url.text.origin, gap=gap or host_gap(url.text))
    else:
        gap = settings.gap(variable) or Gap("no database URL is in sight")
        address = Address(engine="", origin=origin, gap=gap)
    if user and user.text.complete and not address.user:
        address.user = user.text.value.strip() or None
    return Target(address, url, parameters, in_url)


def _with_host(url: Text) -> Text:
    if url.value.startswith("jdbc:postgresql://"):
        return url
    return url.with_value(_LOCAL_DATABASE.sub("jdbc:postgresql://localhost/", url.value))


def _doubt_host(address: Address, url: Value, override: Gap | None) -> None:
    """A fallback, or a file's localhost, is in doubt wherever something unseen may replace it."""
    if url.guesses:
        guess = next((g for g in url.guesses if (address.host or HOLE) in g.value.lower()), None)
        address.assumed = guess.assumed if guess else _doubt_of_whole(url)
        if guess and address.host in _LOOPBACK:
            address.gap = guess.gaps[0]
            return
    if override and address.host in _LOOPBACK and url.text.name != override.key:
        address.gap = override
        address.assumed = override.may_set(override.key)


def _doubt_of_whole(url: Value) -> str:
    is_a_guess = any(guess.assumed == url.text.assumed for guess in url.guesses)
    return "" if is_a_guess else url.text.assumed


def _hides_parameters(url: Text) -> bool:
    """A hole that stands for a database's name or a parameter's value hides none."""
    return not url.complete and bool(re.search(f"[?&]{HOLE}|(?:(?<![/=])|//){HOLE}$", url.value))


def _doubt_parameters(target: Target) -> str:
    url = target.url
    if url is None or _hides_parameters(url.text):
        return "the part of the URL that is out of sight does not say otherwise"
    if HOLE in target.parameters:
        return "the driver properties that are set at run time do not say otherwise"
    if not url.text.assumed:
        return ""
    may_hold_some = (g for g in url.guesses if not re.fullmatch(r"[\w.:-]+", g.value))
    return next((guess.assumed for guess in may_hold_some), _doubt_of_whole(url))


def add_driver(pool: Pool, target: Target, version: Version | None, doubt: str) -> None:
    """`doubt` says why a driver property that is not in sight may be set all the same."""
    if not target.address.may_be_postgres:
        return
    uses = _named_statements(target, pool.origin, _doubt_parameters(target) or doubt)
    if version and version < _NO_FLOAT_DIGITS_SINCE:
        uses.append(_float_digits(pool.address.origin, version))
    if target.parameters:
        uses += _startup_parameters(pool, target)
        pool.statement_timeout = pool.statement_timeout or _driver_timeout(target)
    pool.session_uses += tuple(uses)


def _named_statements(target: Target, origin: Origin, doubt: str) -> list[SessionUse]:
    threshold = target.parameters.get("prepareThreshold")
    if target.string("preferQueryMode") == "simple":
        return []
    if threshold:
        if java_number(threshold.value.strip()) == 0:
            return []
        origin = threshold.origin
        doubt = threshold.assumed if threshold.complete else "prepareThreshold is not 0"
        remedy = Remedy("set prepareThreshold to 0")
    else:
        edit, url = None, target.url and target.url.text
        origin = url.origin if url else origin
        if url and target.address.host and is_editable(url) and not _hides_parameters(url):
            edit = Edit(origin, ("&" if "?" in url.value else "?") + _NO_NAMED_STATEMENTS, "append")
        remedy = Remedy(f"add {_NO_NAMED_STATEMENTS} to the JDBC URL", edit, edit is not None)
    what = "pgjdbc names prepared statements unless prepareThreshold is 0"
    return [SessionUse(Feature.NAMED_STATEMENTS, what, origin, remedy, assumed=doubt)]


def _float_digits(origin: Origin, version: Version) -> SessionUse:
    what = f"pgjdbc {version[0]}.{version[1]} sends extra_float_digits when it logs in"
    ignore = "add extra_float_digits to the pooler's ignore_startup_parameters"
    remedy = Remedy(f"{ignore}, or upgrade pgjdbc to 42.7.5")
    return SessionUse(Feature.STARTUP_PARAMETER, what, origin, remedy, "extra_float_digits")


def _startup_parameters(pool: Pool, target: Target) -> list[SessionUse]:
    uses = []
    if schema := target.parameters.get("currentSchema"):
        what = "currentSchema makes pgjdbc send search_path when it logs in"
        remedy = Remedy(f"remove currentSchema {ON_THE_ROLE.format('search_path')}")
        use = SessionUse(Feature.STARTUP_PARAMETER, what, schema.origin, remedy, "search_path")
        uses.append(use._replace(assumed=schema.assumed))
    if options := target.parameters.get("options"):
        uses += sql.startup_uses({"options": options.value}, options.origin)
        sql.add_timeouts(pool, options)
    return uses


def _driver_timeout(target: Target) -> Quantity | None:
    for name in ("queryTimeout", "socketTimeout"):
        if seconds := java_number(target.string(name)):
            text = target.parameters[name]
            setting = Setting(name, unit=1000, literal=name not in target.in_url)
            return known(seconds * 1000, text.origin, setting).assuming(text.assumed)
    return None
