"""HikariCP and Spring files that belong to no application, and that no pod mounts."""

import posixpath
import re
from collections.abc import Callable

from poollint.model.finding import InputError
from poollint.model.text import Gap, Text
from poollint.parsing.decoding import MARK
from poollint.readers.clients.jvm.recognition import (
    SETTINGS_FILES,
    Framework,
    framework_in,
    is_hikari_file,
)
from poollint.readers.containers.container import Container, Env
from poollint.readers.reading import Reading
from poollint.sources.tree import Tree, join

_NOT_DEPLOYED = re.compile(r"(?:^|/)(?:tests?|src/(?:\w*[tT]est\w*|it)|target|build|templates)/")
_FRAMEWORK_KEY = re.compile(rf"(?m)^{MARK}?(?:spring|quarkus)[.:]")
_NO_WORKLOAD = Gap("no workload in sight uses the file")


def read_files(tree: Tree, used: Callable[[str], bool]) -> Reading:
    reading = Reading()
    for path in tree.ending(*SETTINGS_FILES):
        if used(path) or _NOT_DEPLOYED.search(path):
            continue
        try:
            text = tree.read(path, keep_mark=True)
        except InputError as error:
            reading.problems += [error.problem()] if re.search("hikari", path) else []
            continue
        if framework := _framework_of(tree, text):
            reading.add(_read(framework, text))
    return reading


def _framework_of(tree: Tree, text: Text) -> Framework | None:
    if is_hikari_file(text.name, text.value):
        return Framework.PLAIN
    is_chart_values = join(posixpath.dirname(text.name), "Chart.yaml") in tree
    is_settings = _FRAMEWORK_KEY.search(text.value) and not is_chart_values
    return framework_in(text.value) if is_settings else None


def _read(framework: Framework, text: Text) -> Reading:
    """Each file stands alone, as if it were the only one that an unseen image is given."""
    from poollint.readers.clients.jvm.framework_choice import read_as
    from poollint.readers.clients.jvm.loading.locations import unfiltered

    container = Container(text.name, "", text.origin, "default", Env({}, (_NO_WORKLOAD,)))
    if framework is Framework.PLAIN:
        container.files["/hikari.properties"] = text
    else:
        container.files[f"/config/application{posixpath.splitext(text.name)[1]}"] = unfiltered(text)
    return read_as(framework, container)
