"""Operators, whose one resource stands for servers, Services, Secrets, poolers or a client."""

from functools import partial

from poollint.readers.context import Kind
from poollint.readers.kubernetes.known_fields import read_as_far_as_known
from poollint.readers.kubernetes.operators import cloudnativepg, crunchy, keycloak, mysql, zalando

KINDS: tuple[Kind, ...] = tuple(
    kind._replace(read=partial(read_as_far_as_known, kind)) if kind.read else kind
    for operator in (cloudnativepg, crunchy, keycloak, mysql, zalando)
    for kind in operator.KINDS
)
