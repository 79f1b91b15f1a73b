"""Replicas behind one name, as a server apart from their primary."""

from poollint.model.database import Database
from poollint.model.quantity import Quantity


def replicas(primary: Database, name: str, servers: Quantity) -> Database:
    """Each has the primary's limit. Nothing spreads connections evenly, so one may get them all."""
    limit = primary.max_connections
    if servers.at_most > 1:
        why = f"one of the servers behind {name} gets all of its connections"
        limit = limit.assuming(why, limit.at_least, limit.at_most * servers.at_most)
    return Database(
        name,
        primary.origin,
        limit,
        primary.reserved,
        primary.engine,
        primary.version,
        cutoffs=list(primary.cutoffs),
        statement_timeout=primary.statement_timeout,
        idle_in_transaction_timeout=primary.idle_in_transaction_timeout,
        namespace=primary.namespace,
        port=primary.port,
    )
