"""A read-only look at a live PostgreSQL server or PgBouncer."""
