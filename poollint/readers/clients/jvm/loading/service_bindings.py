"""A Kubernetes service binding: a mounted folder with one file for each part of an address."""

from poollint.model.text import Text
from poollint.readers.clients.jvm.config.settings import Source
from poollint.readers.clients.jvm.loading.locations import Locations

_DATABASES = ("postgresql", "mysql", "mariadb")
_DOUBT = "the image applies service bindings, as buildpacks arrange"


def binding_sources(files: Locations, root: str) -> list[Source]:
    """What Spring Cloud Bindings makes of each binding under `root`."""
    sources = []
    for folder in files.subdirectories(root):
        kind, host, port, database, user = (
            files.text(folder + name) for name in ("type", "host", "port", "database", "username")
        )
        if kind and not kind.complete:
            sources.append(Source({}, gap=kind.gaps[0] if kind.gaps else None))
        elif kind and kind.value.strip() in _DATABASES and host and port and database:
            pieces = kind, host, port, database
            url = "jdbc:{}://{}:{}/{}".format(*(piece.value.strip() for piece in pieces))
            values = {"spring.datasource.url": Text.built(url, host.origin.at(1, 1, 0), pieces)}
            values |= {"spring.datasource.username": user} if user else {}
            sources.append(Source(values, doubt=_DOUBT))
    return sources
