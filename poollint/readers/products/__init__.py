"""Images that the catalogue or poollint.yaml describes."""

from poollint.catalogue.index import files_named_in
from poollint.readers.containers.container import Container
from poollint.readers.reading import Reading


def read_product(container: Container) -> Reading | None:
    files = files_named_in(f"{container.image} {container.base_image}", *container.env.unwatched)
    if not (files or container.declared_images):
        return None
    from poollint.readers.products.reader import read_first

    return read_first(files, container)


def is_built_here(container: Container) -> bool:
    """The checked tree is a product's own repository, and does not only build on its image."""
    return bool(
        container.language
        and not container.declared_images
        and files_named_in(container.image)
        and not files_named_in(container.base_image, *container.env.unwatched)
    )
