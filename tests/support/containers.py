"""Containers and source trees for the tests of the readers, without a manifest around them."""

from poollint.model.config import Config
from poollint.model.origin import in_file
from poollint.model.text import Gap, Missing, Text
from poollint.readers.containers.applications import Applications
from poollint.readers.containers.container import Container, Env
from poollint.readers.containers.launch import commands_of
from poollint.sources.tree import Tree

MANIFEST = in_file("pod.yaml")
UNSEEN = Gap("Secret {} is not in sight", Missing.SECRET, "shop/app")


def in_secret(secret, key):
    return UNSEEN._replace(name=secret, key=key)


def env_of(variables, unseen=()):
    """A value that is a Gap stands for one that cannot be read."""

    def text(name, value):
        origin = MANIFEST.child("env", name)
        if isinstance(value, Gap):
            return Text.unknown(value, origin, name)
        return Text(value, origin, name)

    return Env({name: text(name, value) for name, value in variables.items()}, tuple(unseen))


def container_of(image="acme/app:1", env=None, command=None, args=None, unseen=(), **fields):
    def words(key, values):
        return values and [Text(word, MANIFEST.child(key, at)) for at, word in enumerate(values)]

    return Container(
        fields.pop("name", "app"),
        image,
        MANIFEST,
        "shop",
        env_of(env or {}, unseen),
        words("command", command),
        words("args", args),
        **fields,
    )


def applications_of(files, images=(), config=None):
    data = {
        path: text if isinstance(text, bytes) else text.encode() for path, text in files.items()
    }
    applications = Applications(Tree("/nowhere", list(data), data), config or Config())
    applications.expect(set(images))
    return applications


def launched(container, files=None):
    """The container, linked to the source in `files`, with its commands."""
    if files:
        applications_of(files, [container.image]).attach(container, "shop/app")
    container.commands = commands_of(container)
    return container
