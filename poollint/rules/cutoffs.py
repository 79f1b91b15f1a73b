"""What the lifetime rules share: the cut-offs that a client's own connections can meet."""

from poollint.model.database import Cutoff
from poollint.model.finding import Finding, Remedy
from poollint.model.fleet import Client
from poollint.model.pooler import Knob
from poollint.model.quantity import UNLIMITED, Quantity
from poollint.model.units import duration
from poollint.model.working import label
from poollint.rules.remedies import set_time
from poollint.rules.sessions import is_multiplexed, mode_of

_SHARE_OF_CUTOFF = 0.85


def facing(client: Client) -> list[Cutoff]:
    """Tightest first. What lies beyond a pooler or proxy concerns its connections instead."""
    found = list(client.cutoffs)
    if (pooler := client.pooler or client.proxy) is None:
        found += _of_server(client)
    elif is_multiplexed(mode_of(client)):
        user = pooler.users.get(client.pool.address.user or "")
        whose = pooler.product.name if client.proxy else pooler.name
        for knob in (Knob.CLIENT_IDLE, Knob.CLIENT_AGE):
            if limit := pooler.cap(user, knob):
                name = f"{whose}'s {pooler.key(knob)}"
                found.append(Cutoff(name, limit, by_age=knob is Knob.CLIENT_AGE))
    else:
        # In session mode a close by the server reaches the client.
        found += [cutoff for cutoff in _of_server(client) if not cutoff.silent]
    real = [cutoff for cutoff in found if 0 < cutoff.limit.value < UNLIMITED]
    return sorted(real, key=lambda cutoff: cutoff.limit.value) if real else real


def _of_server(client: Client) -> list[Cutoff]:
    """A timeout that the session sets for itself takes the place of the server's."""
    cutoffs = client.database.cutoffs if client.database else []
    if own := client.pool.idle_session_timeout:
        others = (each for each in cutoffs if own.name not in f"{each.name} {each.limit.name}")
        return [*others, Cutoff(f"its session's {own.name}", own)]
    return cutoffs


def lifetime_finding(client: Client, lifetime: Quantity, cutoff: Cutoff, what: str) -> Finding:
    pool, limit = client.pool, cutoff.limit
    kept = "for ever" if lifetime.value == UNLIMITED else f"for {duration(lifetime.value)}"
    tightest = facing(client)[0].limit.value
    step = 10_000 if tightest >= 60_000 else 1000
    remedies = set_time(lifetime, tightest * _SHARE_OF_CUTOFF // step * step, tightest - 1)
    is_proven = lifetime.at_least >= limit.at_most
    doubts = () if is_proven else lifetime.assumptions + limit.assumptions
    if client.workload and client.workload.kind.endswith("Job"):
        doubts += (f"{client.subject} runs for longer than {duration(limit.value)}",)
    server = client.target or pool
    return Finding(
        client.subject,
        f"{client.name} keeps connections {kept}, but {cutoff.name} {what} after"
        f" {duration(limit.value)}",
        [
            label(lifetime, f"kept {kept}", pool.origin),
            label(limit, duration(limit.value), server.origin),
        ],
        remedies=remedies or [Remedy(f"raise {limit.name or cutoff.name} above the lifetime")],
        assumptions=(*doubts, client.assumed),
        aspect=pool.name,
        excess=lifetime.value - limit.value,
    )
