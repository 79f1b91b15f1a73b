"""Services that plainly lead to no SQL server, whatever the variable that names them is called."""

import re

from poollint.model.pool import Address
from poollint.readers.kubernetes.routes import service_name
from poollint.sources.objects import SERVICE, Objects, items, mapping

_SQL = (
    r"(?i)sql|postg|maria|(?<![a-z])pg|bouncer|\b(?:\d?543\d|6432|\d?330\d|1433|1521|26257|4000)\b"
)
_OTHER = r"(?i)http|grpc|metrics|redis|mongo|\b(?:80|443|8080|8443|50051|6379|9200|27017)\b"


def leads_to_no_sql(address: Address, namespace: str, objects: Objects) -> bool:
    """Every port must say so, and `helm create` calls even a database's port http."""
    host = address.host
    if address.engine or not host or (host.count(".") > 1 and ".svc" not in host):
        return False
    service = objects.get(SERVICE, *service_name(host, namespace))
    if service is None or not (selector := mapping(service.body, "spec", "selector")):
        return False
    ports = [str([*port.values()]) for _, port in items(service.body, "spec", "ports")]
    is_other = bool(ports) and all(re.search(_OTHER, port) for port in ports)
    return is_other and not re.search(_SQL, f"{ports} {selector}")
