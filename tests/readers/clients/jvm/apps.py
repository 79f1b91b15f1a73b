"""Small JVM applications, and what the reader makes of them."""

from poollint.model.origin import in_file
from poollint.model.text import Text
from poollint.readers.clients.jvm import read_pools, read_unclaimed
from poollint.readers.containers.container import Application
from poollint.readers.containers.launch import commands_of
from poollint.sources.tree import Tree
from tests.support.containers import container_of

H = "spring.datasource.hikari"
URL = "jdbc:postgresql://db:5432/app"
RESOURCES = "src/main/resources/"
PROPERTIES = RESOURCES + "application.properties"
YAML = RESOURCES + "application.yml"
JPA = "org.springframework.boot:spring-boot-starter-data-jpa"
DRIVER = "org.postgresql:postgresql"


def coordinates(name):
    tags = ("groupId", "artifactId", "version", "scope")
    return "".join(f"<{t}>{v}</{t}>" for t, v in zip(tags, name.split(":"), strict=False) if v)


def pom(*dependencies, boot="3.5.0", parent=None, own="com.acme:app", extra=""):
    parent = parent or (boot and f"org.springframework.boot:spring-boot-starter-parent:{boot}")
    listed = "".join(f"<dependency>{coordinates(each)}</dependency>" for each in dependencies)
    return (
        '<project xmlns="http://maven.apache.org/POM/4.0.0">'
        + (f"<parent>{coordinates(parent)}</parent>" if parent else "")
        + f"{coordinates(own)}<dependencies>{listed}</dependencies>{extra}</project>"
    )


PLAIN = {"pom.xml": pom("com.zaxxer:HikariCP:5.1.0", DRIVER, boot=None)}


def tree_of(files):
    data = {
        path: text if isinstance(text, bytes) else text.encode() for path, text in files.items()
    }
    return Tree("/nowhere", list(data), data)


def read(files=None, env=None, mounts=None, root="", **container_fields):
    """With `files`, the source is in sight and the working directory is /app."""
    container = container_of(env=env, **container_fields)
    for path, text in (mounts or {}).items():
        container.files[path] = Text(text, in_file(path), path)
    if files is not None:
        container.application = Application(tree_of(files), root, "jvm", "Dockerfile")
        container.directory = "/app"
    container.commands = commands_of(container)
    return read_pools(container)


def spring(properties="", files=None, env=None, **options):
    """A Spring Boot application with a URL, and `properties` from the second line of its file."""
    base = {"pom.xml": pom(JPA, DRIVER), PROPERTIES: f"spring.datasource.url={URL}\n{properties}"}
    return read(base | (files or {}), env, **options)


def java(name, body):
    return {f"src/main/java/com/acme/{name}.java": body}


def standalone(files):
    return read_unclaimed(tree_of(files), lambda path: False)


def only_pool(reading):
    (pool,) = reading.pools
    return pool


def size(reading):
    """The one pool's size, which must be known."""
    quantity = only_pool(reading).size
    assert quantity.is_known, quantity
    return quantity.value


def troubles(reading):
    return [problem.trouble.value for problem in reading.problems]


def place(origin):
    return origin.path, *origin.span


def uses(pool, feature):
    return [use for use in pool.session_uses if use.feature is feature]
