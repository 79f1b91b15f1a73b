"""What HikariCP makes of its settings: defaults, refusals and silent corrections."""

from dataclasses import replace

from poollint.model.finding import Remedy, Trouble
from poollint.model.origin import Origin
from poollint.model.pool import Address, Pool
from poollint.model.quantity import UNLIMITED, Quantity, unknown
from poollint.parsing.versions import Version
from poollint.readers.clients.jvm.config.section import MAX_INT, Section, leaves, rewrite

LIBRARY = "HikariCP"
SIZE, MINIMUM_IDLE = "maximum-pool-size", "minimum-idle"
WAIT, VALIDATION = "connection-timeout", "validation-timeout"
LIFETIME, KEEPALIVE, IDLE = "max-lifetime", "keepalive-time", "idle-timeout"
LEAK, START = "leak-detection-threshold", "initialization-fail-timeout"
NUMBERS = (SIZE, MINIMUM_IDLE, WAIT, VALIDATION, LIFETIME, KEEPALIVE, IDLE, LEAK, START)
_OTHERS = """
    allow-pool-suspension auto-commit catalog connection-init-sql connection-test-query credentials
    credentials-provider credentials-provider-class-name data-source data-source-class-name
    data-source-j-n-d-i data-source-properties driver-class-name exception-override
    exception-override-class-name health-check-properties health-check-registry
    isolate-internal-queries jdbc-url metric-registry metrics-tracker-factory password pool-name
    read-only register-mbeans scheduled-executor schema thread-factory transaction-isolation
    username
"""
KEYS = leaves((*NUMBERS, *_OTHERS.split()))

KEEPALIVE_SINCE = (4,)
_LAST_SEEN_WITH_KEEPALIVE_OFF = (6, 0, 0)
_FIRST_SEEN_WITH_KEEPALIVE_ON = (6, 3)
_SIZE_IGNORES_MINIMUM_IDLE_SINCE = (3, 3, 1)
_SHORTEST_WAIT = 250
_SHORTEST_LIFETIME = 30_000
_DEFAULT_LIFETIME = 1_800_000
_DEFAULT_IDLE = 600_000
_HOUSEKEEPING_PERIOD = 30_000  # idle connections are looked for only this often


def hikari_pool(
    section: Section, origin: Origin, address: Address, version: Version | None
) -> Pool:
    """The corrections come in the order of HikariConfig.validate(), each seeing those before."""
    size = _at_least(section, SIZE, section.size(SIZE, 10), 1)
    wait = section.time(WAIT, 30_000, _SHORTEST_WAIT)
    if wait.value in (0, MAX_INT):
        wait = never(wait)
    lifetime = _lifetime(section)
    pool = Pool(
        LIBRARY,
        origin,
        address,
        size,
        acquire_timeout=_at_least(section, WAIT, wait, _SHORTEST_WAIT),
        max_lifetime=lifetime,
        keepalive=_keepalive(section, lifetime, version),
    )
    if VALIDATION in section.values:
        _at_least(section, VALIDATION, section.time(VALIDATION, 0), _SHORTEST_WAIT)
    if START in section.values:
        section.time(START, 1)  # any number will do
    if LEAK in section.values:
        _check_leak_threshold(section, lifetime)
    if MINIMUM_IDLE in section.values or IDLE in section.values:
        _shrink(pool, section, lifetime, version)
    return pool


def never(quantity: Quantity) -> Quantity:
    return _becomes(quantity, UNLIMITED)


def _becomes(quantity: Quantity, value: float) -> Quantity:
    if quantity.unknowns:
        return quantity
    if quantity.assumptions:
        return replace(quantity, value=value)
    return replace(quantity, value=value, at_least=value, at_most=value)


def _at_least(section: Section, leaf: str, quantity: Quantity, floor: int) -> Quantity:
    if quantity.unknowns or quantity.value >= floor:
        return quantity
    unit = "" if leaf in (SIZE, MINIMUM_IDLE) else " ms"
    fault = f"is {quantity.value}{unit} and HikariCP refuses less than {floor}{unit}"
    section.refuse(leaf, fault, _raise(section, leaf, quantity, floor))
    return unknown(f"{quantity.name} is not valid", quantity.origin, quantity.setting)


def _raise(section: Section, leaf: str, quantity: Quantity, floor: int) -> Remedy:
    meant = int(quantity.value * 1000)
    if leaf != SIZE and meant >= floor > 0:
        advice = f"the unit is milliseconds: for {quantity.value} seconds write {meant}"
        return Remedy(advice, rewrite(section.values[leaf], str(meant)))
    return Remedy(f"set {quantity.name} to {floor} or more")


def _too_short(section: Section, leaf: str, quantity: Quantity, floor: int, result: str) -> bool:
    if quantity.unknowns or quantity.value == 0 or quantity.value >= floor:
        return False
    fault = f"is {quantity.value} ms, below HikariCP's floor of {floor} ms, so {result}"
    section.report(Trouble.OVERRIDDEN, leaf, fault, _raise(section, leaf, quantity, floor))
    return True


def _outlives(section: Section, leaf: str, lifetime: Quantity, margin: int = 0) -> None:
    """Report a time that was written, and is dropped because connections do not live that long."""
    if leaf in section.values:
        fault = f"is too long for a lifetime of {lifetime.value} ms, so HikariCP turns it off"
        remedy = Remedy(f"set {section.values[leaf].text.name} below {lifetime.value - margin}")
        section.report(Trouble.OVERRIDDEN, leaf, fault, remedy, *lifetime.assumptions)


def _lifetime(section: Section) -> Quantity:
    lifetime = section.time(LIFETIME, _DEFAULT_LIFETIME, _SHORTEST_LIFETIME)
    if _too_short(section, LIFETIME, lifetime, _SHORTEST_LIFETIME, "it becomes 30 minutes"):
        return _becomes(lifetime, _DEFAULT_LIFETIME)
    return lifetime if lifetime.value else never(lifetime)


def _keepalive(section: Section, lifetime: Quantity, version: Version | None) -> Quantity | None:
    if version and version < KEEPALIVE_SINCE:
        if KEEPALIVE in section.values:
            fault = "does nothing: HikariCP has no keepalive before 4.0"
            section.report(Trouble.IGNORED, KEEPALIVE, fault, Remedy("upgrade HikariCP"))
        return None
    default = 0 if version and version <= _LAST_SEEN_WITH_KEEPALIVE_OFF else 120_000
    keepalive = section.time(KEEPALIVE, default, _SHORTEST_LIFETIME)
    is_short = _too_short(section, KEEPALIVE, keepalive, _SHORTEST_LIFETIME, "keepalive is off")
    if is_short or keepalive.value == 0:
        return never(keepalive)
    if lifetime.unknowns:
        return keepalive.assuming(f"{lifetime.name} is longer than the keepalive time")
    if keepalive.value >= lifetime.value:
        _outlives(section, KEEPALIVE, lifetime)
        return never(keepalive)
    if (version or ()) < _FIRST_SEEN_WITH_KEEPALIVE_ON and KEEPALIVE not in section.values:
        return keepalive.assuming("this HikariCP has keepalive on by default, as 6.3 has")
    return keepalive


def _check_leak_threshold(section: Section, lifetime: Quantity) -> None:
    leak = section.time(LEAK, 0)
    if leak.value <= 0 or _too_short(section, LEAK, leak, 2000, "leak detection is off"):
        return
    if leak.value > lifetime.value and not lifetime.unknowns:
        _outlives(section, LEAK, lifetime)


def _shrink(pool: Pool, section: Section, lifetime: Quantity, version: Version | None) -> None:
    idle = _at_least(section, IDLE, section.time(IDLE, _DEFAULT_IDLE, 10_000), 0)
    if MINIMUM_IDLE not in section.values:
        return
    floor = _at_least(section, MINIMUM_IDLE, section.size(MINIMUM_IDLE, 0, 0), 0)
    if version and version < _SIZE_IGNORES_MINIMUM_IDLE_SINCE and SIZE not in section.values:
        pool.size = floor if floor.value or floor.unknowns else pool.size
    if floor.unknowns or pool.size.unknowns or lifetime.unknowns:
        return
    if floor.value > pool.size.value:
        fault = f"is {floor.value}, so HikariCP lowers it to the pool size of {pool.size.value}"
        remedy = Remedy(f"remove {floor.name}, or set {pool.size.name} to {floor.value} or more")
        section.report(Trouble.OVERRIDDEN, MINIMUM_IDLE, fault, remedy, *pool.size.assumptions)
    if floor.value >= pool.size.value or not idle.value:
        return
    if idle.value + 1000 > lifetime.value:
        _outlives(section, IDLE, lifetime, 1000)
        return
    if _too_short(section, IDLE, idle, 10_000, "it becomes 10 minutes"):
        idle = _becomes(idle, _DEFAULT_IDLE)
    if floor.value == 0:
        idle = _becomes(idle, idle.value + _HOUSEKEEPING_PERIOD)
        pool.idle_timeout = idle.assuming("".join(floor.assumptions[:1]))
