"""Release numbers, as tuples that compare in order."""

from poollint.parsing.regex import lazy_regex

Version = tuple[int, ...]

_NUMBERS = lazy_regex(r"v?([0-9]{1,6}(?:\.[0-9]{1,6})*)(?!\.?[+0-9])")
_POSTGRES = lazy_regex(r"(?:^|pg|:|postgresql-)(9(?=\.\d)|[12]\d)(?!\d)")
_PGBOUNCER = lazy_regex(r"(?<![\d.])1\.(9|[1-4]\d)(?!\d)")


def parse_version(text: str) -> Version:
    """The numbers that a version starts with. A name, or a range such as 5.+, has none."""
    match = _NUMBERS.match(text.strip())
    return tuple(map(int, match[1].split("."))) if match else ()


def postgres_major(written: str) -> int | None:
    """From an image, or from a version by itself."""
    match = _POSTGRES.search(_name_and_tag(written))
    return int(match[1]) if match else None


def pgbouncer_version(image: str) -> tuple[int, int] | None:
    """The release that an image's tag names. A number like 1.0 is the packager's own."""
    match = _PGBOUNCER.search(_name_and_tag(image).partition(":")[2])
    return (1, int(match[1])) if match and "bouncer" in image.lower() else None


def _name_and_tag(image: str) -> str:
    """A registry's port and a digest hold numbers too."""
    return image.partition("@")[0].rpartition("/")[2]
