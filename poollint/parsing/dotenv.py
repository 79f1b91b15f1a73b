"""A .env file's variables, each with its place."""

import io
from dataclasses import replace

from poollint.model.text import Text


def dotenv_entries(text: Text) -> dict[str, Text]:
    """The last line for a name wins. References to other variables are left as written."""
    from dotenv.parser import parse_stream

    entries = {}
    for name, value, (written, first_line), _ in parse_stream(io.StringIO(text.value)):
        if name and value is not None:
            start = max(written.find(value, written.find("=")), 0)
            line = first_line + written.count("\n", 0, start)
            origin = text.origin.at(line, start - written.rfind("\n", 0, start), len(value))
            entries[name] = replace(text, value=value, origin=origin, name=name)
    return entries
