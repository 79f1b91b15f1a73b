"""HikariCP and Spring files that belong to no application, and that no pod mounts."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from poollint.model.finding import InputError
from poollint.model.text import Gap, Text
from poollint.readers.container import Container, Env
from poollint.readers.jvm.signs import Framework, is_hikari_file, sign_in
from poollint.readers.reading import Reading
from poollint.sources.tree import Tree

_NOT_DEPLOYED = re.compile(r"(?:^|/)(?:tests?|src/(?:\w*[tT]est\w*|it)|target|build|templates)/")
_SPRING_NAME = re.compile(r"application(?:-(?P<profile>[\w.-]+))?\.\w+")
_YAML_NAME = re.compile(r"(?:application|bootstrap|spring|datasource|hikari).*\.ya?ml", re.I)
_NO_WORKLOAD = Gap("no workload in sight uses the file")


def read_files(tree: Tree, used: Callable[[str], bool]) -> Reading:
    reading = Reading()
    names = (n for n in tree.names if n.endswith(".properties") or _YAML_NAME.fullmatch(n))
    for path in tree.named(*names):
        if _NOT_DEPLOYED.search(path) or used(path):
            continue
        try:
            text = tree.read(path)
        except InputError as error:
            reading.problems += [error.problem()] if re.search("hikari|application", path) else []
            continue
        framework = Framework.PLAIN if is_hikari_file(path, text.value) else _framework_of(text)
        if framework:
            reading.add(_read(framework, text))
    return reading


def _framework_of(text: Text) -> Framework | None:
    framework = sign_in(text.value)
    is_other_kind = re.search(r"(?m)^(?:apiVersion|services):", text.value)
    return (
        framework
        if framework in (Framework.SPRING, Framework.QUARKUS) and not is_other_kind
        else None
    )


def _read(framework: Framework, text: Text) -> Reading:
    """Each file stands alone, as if it were the only one that an unseen image is given."""
    from poollint.readers.jvm.frameworks import read_as
    from poollint.readers.jvm.locations import unfiltered

    extension = posixpath.splitext(text.name)[1]
    mounted = (
        "/hikari.properties" if framework is Framework.PLAIN else f"/config/application{extension}"
    )
    container = Container(text.name, "", text.origin, "default", Env({}, (_NO_WORKLOAD,)))
    container.files[mounted] = text if framework is Framework.PLAIN else unfiltered(text)
    return read_as(framework, container)
