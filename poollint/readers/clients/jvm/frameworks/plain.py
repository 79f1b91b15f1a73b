"""HikariCP with no framework around it."""

import posixpath

from poollint.model.text import Text
from poollint.parsing.decoding import decode
from poollint.readers.clients.jvm.config.key_spellings import exact_binding
from poollint.readers.clients.jvm.config.settings import Settings
from poollint.readers.clients.jvm.data_source import DataSource
from poollint.readers.clients.jvm.loading.locations import Locations
from poollint.readers.clients.jvm.loading.startup import Startup
from poollint.readers.clients.jvm.pools.libraries import HIKARI, library_of
from poollint.readers.clients.jvm.recognition import is_hikari_file
from poollint.readers.clients.jvm.runtime import Runtime
from poollint.readers.containers.addresses import addresses_in


def read_settings(files: Locations, startup: Startup) -> Settings:
    return startup.settings(startup.sources, exact_binding, files)


def open_pools(runtime: Runtime) -> None:
    """With no code seen to load one, a HikariCP file that is shipped is taken for the pool."""
    paths = [] if runtime.opened else _hikari_files(runtime)
    for path in paths:
        name = posixpath.basename(path) if len(paths) > 1 else ""
        origin = (runtime.files.find(path) or runtime.container).origin
        runtime.open(DataSource(origin, name=name, file=Text(path, origin)), HIKARI)
    project, env = runtime.project, runtime.settings.env
    if project and not runtime.opened:
        from poollint.readers.clients.jvm.frameworks.hibernate import open_hibernate

        open_hibernate(runtime, project)
    if project and project.build.engines and not (paths or runtime.opened or addresses_in(env)):
        # It connects through some other library, and no variable shows the next reader that.
        runtime.open(DataSource(runtime.container.origin), library_of("?"))


def _hikari_files(runtime: Runtime) -> list[str]:
    if named := runtime.settings.string("hikaricp.configurationFile"):
        return [named]
    files, project = runtime.container.files, runtime.project
    mounted = [path for path, text in files.items() if is_hikari_file(path, text.value)]
    if mounted or project is None:
        return mounted
    packaged = [
        name
        for name, path in project.resources.items()
        if is_hikari_file(path, decode(project.settings_files.get(path, b"")))
    ]
    return sorted(packaged, key=len)[:1]  # the others are variants of it
