"""Database operators, whose one resource stands for servers, Services, Secrets and poolers."""

from poollint.readers.kind import Kind
from poollint.readers.operators import cloudnativepg, crunchy, zalando

KINDS: tuple[Kind, ...] = (*cloudnativepg.KINDS, *crunchy.KINDS, *zalando.KINDS)
