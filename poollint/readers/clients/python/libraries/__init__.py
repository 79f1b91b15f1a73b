"""Models of libraries, one file for each. Importing a file enters it in the interpreter's table."""

from importlib import import_module
from pkgutil import iter_modules

for _library in iter_modules(__path__):
    import_module(f"{__name__}.{_library.name}")
