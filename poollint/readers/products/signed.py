"""An image of any name that has a product's own variable for its address, or its settings file."""

from fnmatch import fnmatchcase

from poollint.catalogue.entries import load
from poollint.model.catalogue import Entry
from poollint.readers.containers.container import Container
from poollint.readers.containers.places import Lookup
from poollint.readers.products.reader import _read
from poollint.readers.reading import Reading


def read_signed(marks: list[tuple[str, str]], container: Container) -> Reading | None:
    """Each mark is a product's file, and a variable or a path that is named for the product."""
    lookups = [
        Lookup(entry, container, container.last_command, doubt=doubt, unread=doubt)
        for file, mark in marks
        for entry in load(f"products/{file}")
        if not entry.max_connections and _is_own(mark, entry)
        for doubt in [f"its image is a build of {entry.name}, since it has {mark}"]
    ]
    return _read(lookups, container)


def _is_own(mark: str, entry: Entry) -> bool:
    variables = entry.address.url + entry.address.host if entry.address else ()
    # A pattern such as /*/hive-site.xml fits the product's clients too.
    paths = (path for path in entry.files if not path.startswith("/*"))
    return mark in variables or any(fnmatchcase(mark, path) for path in paths)
