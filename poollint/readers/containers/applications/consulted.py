"""What the search for a container's source asked of the tree, for stored readings to depend on."""

import json

from poollint.sources.cache import digest
from poollint.sources.recording import Recording
from poollint.sources.tree import Tree


class Consulted(Recording):
    """The questions may be thousands, so they are stored once, and readings refer to them."""

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.under("")  # which settles every other question about the listing
        self._answered: dict[str, bytes] = {}

    def read_bytes(self, path: str) -> bytes:
        data: bytes = self.ask(("read_bytes", path))
        self.count_as_read([path])
        return data

    def so_far(self) -> str | None:
        """A name for the questions. None if a file holds a suppression, which only a read finds."""
        questions = sorted(self._questions())
        if any(("read_bytes", path) in self._asked for path in self._tree.with_directives):
            return None
        name = digest(text := json.dumps(questions).encode()).hex()
        self.cache.put(text, "questions", name)
        self._answered[name] = self._answers(questions)
        return name

    def answers_to(self, name: str) -> bytes:
        if name not in self._answered:
            stored = self.cache.get("questions", name)
            self._answered[name] = self._answers(map(tuple, json.loads(stored))) if stored else b""
        return self._answered[name]
