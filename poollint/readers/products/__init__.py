"""Images that the catalogue or poollint.yaml describes."""

import re

from poollint.catalogue.images import is_companion, is_stock, last_segment
from poollint.catalogue.index import files_named_in, files_signed_by
from poollint.model.pool import Pool
from poollint.readers.containers.container import Container
from poollint.readers.reading import Reading

_OWN_BUILD = {"custom", "my", "our", "patched", "fork", "docker", "image"}


def read_product(container: Container) -> Reading | None:
    files = files_named_in(f"{container.image} {container.base_image}", *container.env.unwatched)
    if not (files or container.declared_images):
        return None
    from poollint.readers.products.reader import read_first

    return read_first(files, container)


def read_own_build(container: Container, pools: list[Pool]) -> Reading | None:
    """`pools` are those that the other readers found, and could not size."""
    by_name = None if container.language else _read_by_name(container)
    is_followed = container.language and any(pool.library != "unknown" for pool in pools)
    return by_name or (_read_by_marks(container) if pools and not is_followed else None)


def _read_by_name(container: Container) -> Reading | None:
    """acme/acme-mastodon is likely to be Mastodon, where wait-for-mastodon is not."""
    if not (files := files_named_in(name := last_segment(container.image))):
        return None
    from poollint.readers.products.reader import read_namesake

    owner = _OWN_BUILD.union(re.split(r"\W", container.repository.rpartition("/")[0]))
    words = [word for word in name.split("-") if word not in owner or files_named_in(word)]
    return read_namesake(files, "-".join(words), container)


def _read_by_marks(container: Container) -> Reading | None:
    names = (*container.env.unwatched, *container.files, *container.mount_paths)
    marks = [(file, name) for name in names for file in files_signed_by(name)]
    if not marks or is_stock(container.image) or is_companion(container.image):
        return None
    from poollint.readers.products.reader import read_signed

    return read_signed(marks, container)


def is_built_here(container: Container) -> bool:
    """The checked tree is a product's own repository, and does not only build on its image."""
    return bool(
        container.language
        and not container.declared_images
        and files_named_in(container.image)
        and not files_named_in(container.base_image, *container.env.unwatched)
    )
