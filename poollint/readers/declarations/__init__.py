"""poollint.yaml and poollint.io/ annotations. pydantic is imported only where there are any."""

from poollint.model.config import Config
from poollint.model.text import Text


def parse_config(text: Text, directory: str = "") -> Config:
    """Raises CannotRunError, naming each fault and its line."""
    from poollint.readers.declarations.config_file import read_config

    return read_config(text, directory)
