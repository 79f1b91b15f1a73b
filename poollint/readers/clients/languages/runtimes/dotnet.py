""".NET: a project with those that it refers to, and its configuration."""

import posixpath
import re
from dataclasses import replace

from poollint.evaluation.values import Possible
from poollint.model.origin import Origin
from poollint.model.text import Gap, Text
from poollint.parsing.decoding import decode
from poollint.readers.clients.languages.library import Process
from poollint.readers.clients.languages.pools import app_file, open_pools
from poollint.readers.clients.languages.program import Program
from poollint.readers.clients.languages.table import table_of
from poollint.readers.clients.languages.values import At, Value, is_null, is_unknown, string
from poollint.readers.containers.addresses import AddressVariable, address_variables
from poollint.readers.containers.container import Application, Command, Container, Env
from poollint.readers.containers.settings_files import keys_in
from poollint.readers.containers.watched import names_matching
from poollint.readers.reading import Reading
from poollint.sources.tree import join

_BINDS = r"\.(?:Bind|BindConfiguration)\(|\.(?:Get|Configure)<"
_ADDS_SETTINGS = (
    r"\.Add(?:JsonFile|KeyPerFile|AzureKeyVault|AzureAppConfiguration|SystemsManager)"
    r'\((?!\$?"appsettings)'
)
_NOT_RUN = r"/(?:obj|Migrations)/|Tests?[./]|DesignTime|ContextFactory\.cs"


class Host(Process):
    """Variables beat appsettings.ENVIRONMENT.json, which beats appsettings.json."""

    def __init__(self, program: Program, command: Command, container: Container) -> None:
        super().__init__(program, command.env)
        chosen = self.env.get("ASPNETCORE_ENVIRONMENT") or self.env.get("DOTNET_ENVIRONMENT")
        self._keys: dict[str, Text] = {}
        self._doubt = ""
        stage = chosen.value if chosen else "Production"
        for name in ("appsettings.json", f"appsettings.{stage}.json"):
            if file := app_file(name, command, container):
                keys = keys_in(file, name, self.env, container.unread)
                if isinstance(keys, Gap):
                    self._doubt = keys.despite("no other settings apply")
                else:
                    self._keys |= keys
        if sources := program.matching(_ADDS_SETTINGS):
            self._doubt = self._doubt or f"the settings that {sources[0]} adds do not override it"

    def setting(self, key: str, origin: Origin) -> Possible:
        pattern = "(?:__|:)".join(map(re.escape, key.split(":")))
        for name in names_matching(f"^{pattern}$", self.env.variables):
            return self.environment(name, origin)
        text = self._keys.get(key.lower().replace(":", "."))
        found = Possible.of_text(text) if text else Possible.of(None, origin)
        return found.assuming(self.env.doubt(key.replace(":", "__")) or self._doubt)

    def member(self, owner: Value, name: str, read: At, *, is_final: bool = False) -> Value:
        term = read.term
        is_look_up = term.kind == "index" and is_unknown(owner)
        if is_look_up and re.search(r"(?i)config\w*$", term.parts[0].source):
            return self.setting(name, term.origin)
        is_bound = term.kind == "member" and term.name == name and self.program.matching(_BINDS)
        if is_bound:
            # In config.Db.Size, the properties below the root spell the setting's key.
            path = re.search(r"(?:\.[A-Z]\w*){2,}$", term.source)
            keys = path[0].split(".")[1:] if path else []
            for key in (":".join(keys[start:]) for start in range(len(keys) - 1)):
                if not is_null(found := self.setting(key, term.origin)):
                    found = self.converted(found, "convert") if string(found).isdecimal() else found
                    return found.assuming(f"{key} is bound to the property of that name")
        own = super().member(owner, name, read, is_final=is_final)
        is_open = is_unknown(own) or (isinstance(own, Possible) and own.assumed)
        if is_bound and is_open and not term.is_called:
            return self._in_section(name, term.origin) or own
        return own

    def _in_section(self, name: str, origin: Origin) -> Possible | None:
        """A number for an options class, if only one section that the code names has the key."""
        variables = names_matching(f"__{re.escape(name)}$", self.env.variables)
        keys = {*self._keys, *(each.lower().replace("__", ".") for each in variables)}
        sections = [
            section
            for section, _, last in (key.replace(".", ":").rpartition(":") for key in sorted(keys))
            if section and last == name.lower()
            if self.program.matching(rf'(?i)["(]{re.escape(section.rpartition(":")[2])}[")]')
        ]
        found = self.setting(key := f"{sections[0]}:{name}", origin) if len(sections) == 1 else None
        if found is None or not string(found).isdecimal():
            return None
        why = f"{key} is bound to the property of that name"
        return self.converted(found, "convert").assuming(why)

    def addresses(self) -> list[AddressVariable]:
        strings = {
            f"ConnectionStrings__{key[18:]}": replace(
                text, value=string(self.setting(key.replace(".", ":"), text.origin))
            )
            for key, text in self._keys.items()
            if key.startswith("connectionstrings.")
        }
        return super().addresses() or address_variables(Env(strings))


def read(command: Command, container: Container, application: Application) -> Reading | None:
    program = Program(application.tree, table_of("csharp"))
    roots = [application.root]
    for root in roots:
        for path in program.tree.under(root):
            if path.endswith(".csproj") and posixpath.dirname(path) == root:
                project = decode(program.data(path))
                named = re.findall(r'<ProjectReference\s+Include="([^"]+)', project)
                folders = {posixpath.dirname(join(root, each.replace("\\", "/"))) for each in named}
                roots += sorted(folders - set(roots))
            elif path.endswith(".cs") and not re.search(_NOT_RUN, path):
                program.paths.append(path)
    program.paths = list(dict.fromkeys(program.paths))
    return open_pools(Host(program, command, container), command, container, or_by_address=True)
