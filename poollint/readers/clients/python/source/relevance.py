"""Which of an application's modules are worth evaluating."""

from collections import defaultdict
from collections.abc import Iterable

from poollint.readers.clients.python.source.project import Project

# Source that is evaluated without being asked for by name, nearest to a database library first.
MAX_EAGER_BYTES = 1_200_000
SMALL_APPLICATION_BYTES = 100_000  # evaluated in full


class Relevance:
    """Of the modules that an entry point can import, those that lead to a database."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.leading: set[str] = set()
        self.eager: set[str] = set()  # evaluated when imported; the rest wait to be used
        self._importers: dict[str, list[str]] = defaultdict(list)
        self.reached: set[str] = set()
        self._bytes = self._reached_bytes = 0

    @property
    def is_cut_short(self) -> bool:
        return not self.leading <= self.eager

    @property
    def is_small(self) -> bool:
        return self._reached_bytes < SMALL_APPLICATION_BYTES

    def may_size_a_pool(self, location: str) -> bool:
        """Whether what might happen in a module, beside what does, is worth following."""
        if self.is_small:
            return True
        outline = self.project.outline(location)
        return outline.opens or outline.reads_environment

    def reach(self, starts: Iterable[str]) -> None:
        outline = self.project.outline
        new = [start for start in dict.fromkeys(starts) if start not in self.reached]
        self.reached.update(new)
        for location in new:
            for imported in outline(location).imports:
                self._importers[imported].append(location)
                if imported not in self.reached:
                    self.reached.add(imported)
                    new.append(imported)
        queue = [location for location in new if outline(location).opens]
        opening = len(queue)
        queue += [location for location in new if outline(location).tells]
        queue += [each for each in new if not self.leading.isdisjoint(outline(each).imports)]
        for position, location in enumerate(queue):
            if location not in self.leading:
                self.leading.add(location)
                queue += self._importers[location]
                if position < opening or self._bytes < MAX_EAGER_BYTES:
                    self.eager.add(location)
                    self._bytes += outline(location).size
        # Waiting loses the order of imports, which decides what a module finds in os.environ.
        self._reached_bytes += sum(outline(location).size for location in new)
        self.eager.update(each for each in new if self.is_small or outline(each).reads_environment)
