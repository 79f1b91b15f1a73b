"""Database operators, whose one resource stands for servers, Services, Secrets and poolers."""

from poollint.readers.context import Kind
from poollint.readers.kubernetes.operators import cloudnativepg, crunchy, zalando

KINDS: tuple[Kind, ...] = (*cloudnativepg.KINDS, *crunchy.KINDS, *zalando.KINDS)
