"""What the command line fixes for the life of the process."""

from pathlib import Path
from typing import Literal, NamedTuple


class Settings(NamedTuple):
    namespace: str
    host: str
    port: int
    tls_cert: Path
    tls_key: Path
    client_ca: Path | None
    client_names: tuple[str, ...]
    config: Path | None
    kubeconfig: str | None
    mode: Literal["enforce", "warn", "audit"]
    failure_policy: Literal["ignore", "fail"]
    secret_namespaces: tuple[str, ...]
    ledger_owner: str
    reservation_seconds: int
    audit_seconds: int

    @property
    def stale_seconds(self) -> float:
        """How far behind a cache may be. The last third lets an admitted write be stored."""
        return self.reservation_seconds * 2 / 3

    @property
    def watch_seconds(self) -> int:
        """How long one watch lasts. Its end proves that a silent cache is current."""
        return max(1, self.reservation_seconds // 8)
