"""Dropwizard's pools: each mapping in its YAML file that has a driverClass and a url.

The application chooses the mapping's name. The defaults are those of DataSourceFactory.
"""

from poollint.model.text import Gap, Text
from poollint.parsing.paths import absolute
from poollint.readers.containers.container import Container
from poollint.readers.reading import Reading

_YAML = (".yml", ".yaml")


def read_pools(container: Container) -> Reading | None:
    if container.commands:
        operand = container.last_command.argv[-1].value
        if not operand.endswith(_YAML):
            return None
        paths = [absolute(container.last_command.directory, operand)]
    else:
        paths = [path for path in container.files if path.endswith(_YAML)]
    for path in paths:
        file = container.file(path)
        if file and "driverClass:" in file.value:
            return _read(container, file, path)
    return None


def _read(container: Container, file: Text, path: str) -> Reading | None:
    from poollint.model.catalogue import Entry, Figure, Location
    from poollint.readers.containers.places import Lookup
    from poollint.readers.containers.settings_files import keys_in
    from poollint.readers.products.reader import pool_of

    command = container.last_command
    keys = keys_in(file, path, command.env, container.unread)
    if isinstance(keys, Gap):
        return None
    sections = [key.removesuffix(".driverclass") for key in keys if key.endswith(".driverclass")]
    sections = [each for each in sections if f"{each}.url" in keys]
    words = [word.value for word in command.argv]
    # A system property beats the file. JAVA_OPTS holds it where the command is the image's own.
    options = [text.value for name, text in command.env.unwatched.items() if "_OPT" in name]
    reading = Reading()
    for section in sections:
        at = f"file:{section}."
        is_overridden = f"-ddw.{section}." in " ".join(words + options).lower()
        entry = Entry(
            name="Dropwizard",
            kind="migration" if "db" in words and "server" not in words else None,
            files=(path,),
            address=Location(url=(f"{at}url",)),
            size=Figure((f"{at}maxSize",), "100"),
            acquire_timeout=Figure((f"{at}maxWaitForConnection",), "30s"),
            assumed=f"the -Ddw.{section} options leave its size" * is_overridden,
        )
        doubt = "" if container.commands else f"the image runs Dropwizard with {path}"
        lookup = Lookup(entry, container, command, unread=doubt)
        if pool := pool_of(entry, lookup, section * (len(sections) > 1)):
            reading.pools.append(pool)
    return reading if sections else None
