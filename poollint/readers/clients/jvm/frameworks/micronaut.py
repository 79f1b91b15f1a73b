"""Micronaut: its property sources and environments, and a pool for each data source."""

import re

from poollint.readers.clients.jvm.config.key_spellings import micronaut_binding
from poollint.readers.clients.jvm.config.profiles import unproven
from poollint.readers.clients.jvm.config.settings import Settings
from poollint.readers.clients.jvm.data_source import DataSource
from poollint.readers.clients.jvm.loading.locations import Locations
from poollint.readers.clients.jvm.loading.startup import Startup, argument_source
from poollint.readers.clients.jvm.pools.libraries import DBCP2, HIKARI, TOMCAT
from poollint.readers.clients.jvm.runtime import Runtime

_DEDUCED_IN_A_POD = ("cloud", "k8s")
_DATA_SOURCE = re.compile(r"datasources[._]((?<=\.)[\w-]+(?=\.)|[a-z0-9]+)[._].+", re.I)


def read_settings(files: Locations, startup: Startup) -> Settings:
    sources = [argument_source(startup.arguments), *startup.sources]
    outside = startup.settings(sources, micronaut_binding, files)
    environments = outside.listed("micronaut.environments")
    named = [each.value for each in environments]
    stems = ("application", *(f"application-{each}" for each in (*_DEDUCED_IN_A_POD, *named)))
    documents = [document for stem in stems for document in files.named("classpath:", stem)]
    for path in outside.listed("micronaut.config.files"):
        documents += files.load(path.value.removeprefix("file:"))
    return outside.over(documents + unproven(environments))


def open_pools(runtime: Runtime) -> None:
    settings, build = runtime.settings, runtime.build
    library = HIKARI
    if build and not build.has("micronaut-jdbc-hikari"):
        if build.has("micronaut-jdbc-(?:tomcat|dbcp)"):
            library = TOMCAT if build.has("micronaut-jdbc-tomcat") else DBCP2
        elif build.closed:
            return
    names = settings.groups("datasources", _DATA_SOURCE)
    for name in sorted(names, key=lambda name: name != "default"):
        prefix, origin = f"datasources.{name}", runtime.container.origin
        if not settings.is_off(f"{prefix}.enabled"):
            runtime.open(DataSource(origin, name=name, base=prefix, prefix=prefix), library)
