"""The data sources that Java code builds, and the SQL that it sends through them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from poollint.evaluation.limits import LimitReachedError
from poollint.evaluation.texts import assuming
from poollint.model.finding import InputError
from poollint.model.text import HOLE, Text
from poollint.parsing import sql
from poollint.parsing.syntax_trees import children, part, spelling
from poollint.readers.clients.jvm.config.files import read_properties
from poollint.readers.clients.jvm.config.key_spellings import kebab
from poollint.readers.clients.jvm.data_source import (
    DIRECT,
    UNGUARDED,
    Code,
    DataSource,
    Guard,
    Statement,
)
from poollint.readers.clients.jvm.java import SENDS_SQL, effects, literals
from poollint.readers.clients.jvm.java.beans import Bean, Bound, Injector
from poollint.readers.clients.jvm.java.classes import (
    Classes,
    JavaClass,
    annotations_of,
    has_modifier,
    simple_name,
)
from poollint.readers.clients.jvm.java.evaluate import FEW_STEPS, MAX_STEPS, Frame, type_of
from poollint.readers.clients.jvm.java.literals import SCALARS, Surroundings

_STEPS_IN_FULL = 2 * MAX_STEPS  # after these, only a class that names a pool is followed far
_SQL_ANNOTATIONS = ("Query", "NativeQuery", "Select", "Update", "SqlQuery", "SqlUpdate")
_OWN_POOL = re.compile(
    r"(?:Hikari|Basic|DriverManager|SimpleDriver|PGSimple|Druid|ComboPooled)DataSource"
    r"|org\.apache\.tomcat\.jdbc\.pool\.DataSource|EmbeddedDatabaseBuilder"
)
_TUNING = ("setMaximumPoolSize", "setMaxLifetime")
_INJECTS = {"Autowired", "Inject"}
_BUILDER_SETTERS = ("url", "username", "driverClassName")
_HANDS_OVER_SETTINGS = ("ofInstance", "copyProperties", "copyStateTo", "bind")
_HANDLES_REQUESTS = re.compile(
    r"(?:Get|Post|Put|Patch|Delete|Request)Mapping|GET|POST|PUT|PATCH|DELETE|Get|Post|Put"
    r"|Scheduled|(?:Kafka|Rabbit|Jms|Sqs)Listener"
)
_WHILE_EMPTY = re.compile(
    r"if\s*\((?:this\.)?(\w+)\s*==\s*null|\{\s*if\s*\((?:this\.)?(\w+)\s*!=\s*null[^;]*return\b"
)
_ONLY_READS = re.compile(
    r"trace|debug|info|warn|error|print(?:ln|f)?|format|valueOf|requireNonNull|getConnection"
)
_CONNECTION = re.compile(rb"Connection\s+(\w+)")
_READS_A_FILE = ("FileInputStream", "FileReader", "InputStreamReader", "BufferedReader")


@dataclass(slots=True)
class _Handle:
    """A connection, a statement or a template that came from a data source."""

    source: DataSource


@dataclass(slots=True)
class _Properties:
    entries: dict[str, Text] = field(default_factory=dict)
    is_whole: bool = True
    file: Text | None = None  # loaded before the entries are put
    doubt: str = ""  # why the file may not be loaded
    is_exposed: bool = False  # in a field that other code may change


def find_connections(
    classes: Classes, paths: list[str], with_beans: list[str], code: Code, around: Surroundings
) -> Injector:
    """Enters every method in `paths`. The beans in `with_beans` are made only if one is needed."""
    owners = [owner for path in paths for owner in classes.in_file(path)]
    suppliers = [owner for path in with_beans for owner in classes.in_file(path)]
    finder = _Finder(classes, owners + suppliers, around)
    methods = [(owner, method) for owner in owners for method in owner.methods]
    # Constructors and initializers come first, since they fill in the fields.
    for owner, method in sorted(methods, key=lambda pair: pair[1].type == "method_declaration"):
        try:
            finder.enter(owner, method)
        except (LimitReachedError, RecursionError):
            under_way = (each.text or b"" for each in (method, *finder.cut_short))
            if any(re.search(rb"Hikari|DataSourceBuilder", each) for each in under_way):
                code.unread = owner.path
    _doubt_untraced_calls(finder, methods)
    code.unread = code.unread or next(filter(None, finder.untraced.values()), "")
    # A helper was also read by itself, with its parameters unknown. Its callers' readings stand.
    finder.called -= finder.inherited
    sources = [each for entry, each in finder.opened if entry not in finder.called]
    reached = {each.origin for each in sources}
    # Unless a limit stopped every caller short of the pool.
    sources += {s.origin: s for _, s in finder.opened if s.origin not in reached}.values()
    code.data_sources = list({finder.lazy.get(each, each): each for each in sources}.values())
    found = (each for entry, each in finder.statements if entry not in finder.called)
    code.statements = list({(each.use[:3], each.source): each for each in found}.values())
    finder.start()
    return finder


def _doubt_untraced_calls(finder: _Finder, methods: list[tuple[JavaClass, Node]]) -> None:
    """Each call of a method that makes a pool makes another, whether or not it was traced."""
    for owner, method in methods:
        made = {s.origin for at, s in finder.opened if at == method.id and s not in finder.lazy}
        if made and method.type == "method_declaration":
            name, traced = part(method, "name"), len(finder.followed.get(method.id, ()))
            is_lost = traced and owner in finder.escaped and name in finder.unresolved
            if is_lost or effects.call_sites(finder.classes, owner, name) > max(traced, 1):
                for source in (each for _, each in finder.opened if each.origin in made):
                    source.doubt = f"no other call of {owner.name}.{name}() makes a pool"
        if part(method, "name") in finder.skipped:
            for source in (each for at, each in finder.opened if at == method.id):
                source.doubt = f"{owner.name}.{part(method, 'name')}() is called"


class _Finder(Injector):
    def __init__(self, classes: Classes, owners: list[JavaClass], around: Surroundings) -> None:
        self.opened: list[tuple[int, DataSource]] = []  # each with the method that was entered
        self.statements: list[tuple[int, Statement]] = []
        self.untraced: dict[int, str] = {}  # by call: its file, if what it tunes was never found
        self.lazy: dict[DataSource, object] = {}  # the same for each reading of one pool
        self._looked_after: set[DataSource] = set()  # closed, or passed to code that may keep them
        self.inherited: set[int] = set()  # constructors that also run for subclasses
        self._entry = self._spent = 0
        self._guard: Guard = UNGUARDED
        self._selves: dict[JavaClass, DataSource] = {}
        super().__init__(classes, owners, around)  # last, since it evaluates the beans' names

    def enter(self, owner: JavaClass, method: Node) -> None:
        self._spent += MAX_STEPS - self.steps.left
        self.start()
        if self._spent > _STEPS_IN_FULL and not re.search(rb"DataSource|Hikari", owner.data):
            self.steps.left = FEW_STEPS
        before = len(self.opened)
        self._entry, self._guard = method.id, self.guard(owner, method)
        for name, (declaration, initial) in owner.fields.items():
            if initial and "DataSource" in part(initial, "type") + part(declaration, "type"):
                self.field_value(owner, name)
                if not has_modifier(declaration, "static"):
                    self._doubt_each_instance(owner, before)
                before = len(self.opened)
        marks = annotations_of(method)
        for name in _SQL_ANNOTATIONS:
            for text in self.constant(marks.get(name, {}).get("value"), owner):
                self._send(text, None)
        if bean := self.beans.get(method.id):
            self.bean(bean)
        elif method.type == "static_initializer":
            self.initialise(owner)
        else:
            is_injected = method.type == "constructor_declaration" or marks.keys() & _INJECTS
            self.run(method, None if is_injected else [], Frame(owner))
        if method.type == "constructor_declaration" and self.classes.heirs(owner.name):
            self.inherited.add(method.id)
            self._doubt_each_instance(owner, before)
        if any(map(_HANDLES_REQUESTS.fullmatch, marks)):
            self._mark_per_request(method.id)

    def _doubt_each_instance(self, owner: JavaClass, since: int) -> None:
        for _, source in self.opened[since:]:
            if self.classes.instances(owner.name) > 1:
                source.doubt = f"only one {owner.name}, with its pool, is made"

    def lose(self, value: object, why: str, *, by_setter: bool = False) -> None:
        """An open pool is handed round as a DataSource, which has no setter for its size."""
        super().lose(value, why)
        if isinstance(value, _Properties):
            value.is_whole = False
            value.entries = {key: replace(text, assumed=why) for key, text in value.entries.items()}
        elif isinstance(value, DataSource) and (value.type == "HikariConfig" or by_setter):
            value.opaque = "the pool's settings pass through code that is not followed"
            value.values = {key: replace(text, assumed=why) for key, text in value.values.items()}

    def share(self, value: object, owner: JavaClass | None = None, name: str = "") -> None:
        super().share(value)
        if isinstance(value, _Properties):
            value.is_exposed |= not (owner and effects.is_only_read(owner, name))

    def _mark_per_request(self, handler: int) -> None:
        in_fields = (handle.source for handle in map(_handle, self._fields.values()) if handle)
        kept = {*self._looked_after, *self.lazy, *in_fields}
        for entry, source in self.opened:
            source.per_request |= entry == handler and source not in kept

    @contextmanager
    def _once(self, entry: int, guard: Guard) -> Iterator[None]:
        """For code that runs one time, whatever branch or loop is the first to need it."""
        around = self._entry, self._guard, self.conditions, self.repeats
        self._entry, self._guard, self.conditions, self.repeats = entry, guard, [], 0
        yield
        self._entry, self._guard, self.conditions, self.repeats = around

    def initial(self, node: Node | None, owner: JavaClass) -> object:
        with self._once(0, self._guard):
            return super().initial(node, owner)

    def value(self, node: Node | None, frame: Frame) -> object:
        if not (node and (lazy := _lazy_field(node, frame.owner))):
            return super().value(node, frame)
        before = len(self.opened)
        with self._once(self._entry, self._guard):
            for child in node.named_children:
                self.value(child, frame)
        for position, (_, source) in enumerate(self.opened[before:]):
            self.lazy.setdefault(source, (node.id, position, frame.this))
        if not effects.is_static(lazy):
            self._doubt_each_instance(frame.owner, before)
        return None

    def arguments(self, node: Node, frame: Frame, receiver: object = None) -> list[object]:
        """A template lends its own connection to a callback."""
        for each in children(node.child_by_field_name("arguments")):
            names = re.findall(r"\w+", part(each, "parameters"))
            if each.type == "lambda_expression" and names and isinstance(receiver, _Handle):
                frame.variables[names[-1]] = receiver
        return super().arguments(node, frame, receiver)

    def _on_resource(self, node: Node, frame: Frame) -> None:
        self._on_variable_declarator(node, frame)
        if isinstance(source := frame.variables[part(node, "name")], DataSource):
            self._looked_after.add(source)

    def make(self, bean: Bean) -> object:
        before, prefix, type = len(self.opened), self.prefix(bean.marks, bean.owner), bean.type
        with self._once(0, self.guard(bean.owner, bean.method)):
            made = self.run(bean.method, None, Frame(bean.owner))
            is_traced = self.opened[before:] or isinstance(made, DataSource | _Handle)
            wraps_another = "DataSource " in part(bean.method, "parameters")
            if type.endswith("DataSource") and not (is_traced or wraps_another):
                made = self._open(DataSource(bean.owner.origin(bean.method), type="?"))
        for _, source in self.opened[before:]:
            source.is_bean = source.is_bean or type.endswith("DataSource")
            source.name = source.name or bean.name
            source.is_additional = spelling(bean.marks["Bean"].get("defaultCandidate")) == "false"
        if isinstance(made, DataSource):
            made.is_primary = made.is_primary or "Primary" in bean.marks
            if prefix:
                made.prefix, made.under, made.values = prefix, made.under | made.values, {}
        elif prefix:
            made = Bound(self.classes.find(type, bean.owner), prefix=prefix)
        return made

    def this(self, owner: JavaClass) -> object:
        if not part(owner.node, "superclass").endswith("HikariConfig"):
            return owner
        if owner not in self._selves:
            prefix = self.prefix(annotations_of(owner.node), owner)
            origin = owner.origin(owner.node)
            self._selves[owner] = DataSource(origin, "HikariConfig", prefix=prefix)
        return self._selves[owner]

    def create(self, type: str, given: list[object], node: Node, frame: Frame) -> object:
        name, origin = simple_name(type), frame.owner.origin(node)
        if name in ("Properties", "HashMap"):
            return _Properties(is_whole=not given)
        if name in _READS_A_FILE and given:
            return given[0]
        if name == "HikariConfig":
            return _configured(DataSource(origin, name), given)
        if _OWN_POOL.fullmatch(name) or _OWN_POOL.fullmatch(type):
            return self._open(_configured(DataSource(origin, type), given))
        if not self.classes.find(name, frame.owner):
            for each in given:
                self.lose(each if isinstance(each, DataSource) else None, _leaves(name, frame))
        return next(filter(None, map(_handle, given)), None)

    def invoke(self, receiver: object, given: list[object], node: Node, frame: Frame) -> object:
        name, origin = part(node, "name"), frame.owner.origin(node)
        owner = simple_name(part(node, "object"))
        texts = [literals.text_of(each, origin) for each in given]
        if re.fullmatch(SENDS_SQL, name) and texts:
            self._send(texts[0], _handle(receiver))
        if name == "setSchema" and owner.encode() in _CONNECTION.findall(frame.owner.data):
            self._send(Text(f"SET search_path TO {HOLE}", origin), _handle(receiver))
        if (owner, name) == ("DataSourceBuilder", "create"):
            return DataSource(origin)
        if (owner, name) == (DIRECT, "getConnection") and texts:
            return _Handle(DataSource(origin, DIRECT, "direct", values={"url": texts[0]}))
        if name in _TUNING and b"Hikari" in frame.owner.data:
            self.untraced.setdefault(node.id, frame.owner.path)
            if isinstance(receiver, DataSource):
                self.untraced[node.id] = ""
        if isinstance(receiver, DataSource):
            return self._configure(receiver, name, given, texts)
        for each in (each for each in given if isinstance(each, DataSource)):
            self._looked_after.add(each)
            if name in _HANDS_OVER_SETTINGS:
                each.opaque = f"{name}() in {frame.owner.name} may change the pool's settings"
        for argument in () if _ONLY_READS.fullmatch(name) else given:
            self.lose(argument, _leaves(name, frame))
        if isinstance(receiver, Bound):
            if name == "initializeDataSourceBuilder":
                return DataSource(origin, base=receiver.prefix)
            getter = re.sub(r"^(?:get|is|determine)([A-Z])", lambda m: m[1].lower(), name)
            return self.property(receiver, getter, origin)
        if isinstance(receiver, _Properties):
            return self._use(receiver, name, texts)
        return receiver if isinstance(receiver, _Handle) else None

    def _get(self, properties: _Properties, key: Text, default: Text | None = None) -> Text | None:
        is_told = properties.is_whole and not (properties.is_exposed or self.repeats)
        if not (is_told and properties.file and key.complete and literals.is_constant(key)):
            return None
        self.around.was_asked, name = True, self.around.resolved(properties.file)
        file = self.around.find_file(name.value) if name.complete else None
        try:
            entries = read_properties(file) if file and file.complete else None
        except InputError:
            return None
        found = entries and (entries | properties.entries).get(key.value, default)
        # The build may fill in a placeholder.
        if not found or (found is not default and re.search(r"\$\{|@[\w.-]+@", found.value)):
            return None
        return assuming(found, properties.doubt or key.assumed or name.assumed)

    def _use(self, properties: _Properties, name: str, texts: list[Text]) -> Text | None:
        if name in ("getProperty", "get") and texts:
            return self._get(properties, *texts[:2])
        if name in ("put", "setProperty") and len(texts) == 2 and texts[0].complete:
            properties.entries[texts[0].value] = self._as_set(texts[1], texts[0].value)
        elif name == "load" and texts and not (properties.file or properties.entries):
            properties.file = texts[0]
            if self.conditions:
                properties.doubt = "the branch that loads its properties is taken"
        elif not re.match("get|contains|is|size|toString", name):
            self.lose(properties, f"{name}() leaves the pool's properties as they are")
            properties.file = None
        return None

    def _configure(
        self, source: DataSource, name: str, given: list[object], texts: list[Text]
    ) -> object:
        if name == "addDataSourceProperty" and len(texts) == 2:
            source.driver_properties[texts[0].value] = self._as_set(texts[1], texts[0].value)
        elif name == "setDataSourceProperties" and given:
            properties = given[0] if isinstance(given[0], _Properties) else _Properties({}, False)
            source.driver_properties |= properties.entries
            if properties.file or not properties.is_whole:
                source.driver_properties[HOLE] = texts[0]
        elif texts and (name.startswith("set") or name in _BUILDER_SETTERS):
            key = kebab(name.removeprefix("set").replace("URL", "Url"))
            source.values[key] = self._as_set(texts[0], name, source.values.get(key))
        elif name == "type" and texts:
            source.type = texts[0].name
        elif name == "build" and not any(source is each for _, each in self.opened):
            self._open(source)
        elif name == "close":
            self._looked_after.add(source)
        elif name == "getConnection":
            return _Handle(source)
        elif name.startswith("get"):
            return source.values.get(kebab(name[3:]))
        return source

    def _as_set(self, text: Text, name: str, earlier: Text | None = None) -> Text:
        conditions, doubt = self.conditions, ""
        if conditions and earlier:
            doubt = earlier.assumed
            either = literals.either(earlier, text, text.origin, conditions)
            text = literals.text_of(either, text.origin)
        elif not literals.only_tests(conditions, text) or (
            conditions and (self.while_unset or literals.has_value_when_unset(text))
        ):
            doubt = f"the branch that calls {name} is taken"
        if conditions and literals.is_bare_look_up(text):
            text = literals.with_default(text, Text("", text.origin))
        return Text(text.value, text.origin, name, text.gaps, doubt or text.assumed)

    def _open(self, source: DataSource) -> DataSource:
        source.guard, source.repeated = self._guard, self.repeats > 0
        source.doubt = self._guard.doubt
        self.opened.append((self._entry, source))
        if self.conditions:
            source.doubt = f"the branch that creates the pool in {source.origin.path} is taken"
        return source

    def _send(self, text: Text, handle: _Handle | None) -> None:
        known = text.with_value(re.sub(r"\$\{[^{}]*\}", HOLE, text.value))
        for use in sql.session_uses(known):
            statement = Statement(use, handle.source if handle else None, self._guard)
            self.statements.append((self._entry, statement))


def _lazy_field(node: Node, owner: JavaClass) -> Node | None:
    """The field that a statement makes an object for, and only while that field is empty."""
    if node.type not in ("if_statement", "block") or node.child_by_field_name("alternative"):
        return None
    test = _WHILE_EMPTY.match(spelling(node))
    name = (test[1] or test[2]) if test else ""
    if name not in owner.fields or type_of(owner.fields[name][0]) in SCALARS:
        return None
    return owner.fields[name][0] if re.search(rf"\b{name}\s*=[^=]", spelling(node)) else None


def _leaves(name: str, frame: Frame) -> str:
    return f"{name}() in {frame.owner.name} leaves the pool's settings as they are"


def _handle(value: object) -> _Handle | None:
    if isinstance(value, DataSource):
        return _Handle(value)
    return value if isinstance(value, _Handle) else None


def _configured(source: DataSource, given: list[object]) -> DataSource:
    """A new object, with what its constructor's first argument gives it."""
    first = given[0] if given else None
    if isinstance(first, DataSource):
        made = replace(first, origin=source.origin, type=source.type)
        made.values, made.driver_properties = dict(first.values), dict(first.driver_properties)
        return made
    if isinstance(first, _Properties):
        source.file = first.file if "Hikari" in source.type else None
        for key, text in first.entries.items():
            into = source.driver_properties if key.startswith("dataSource.") else source.values
            into[key.removeprefix("dataSource.") if "." in key else kebab(key)] = text
    elif isinstance(first, Text) and "Hikari" not in source.type:
        source.values["url"] = first
    elif isinstance(first, Text) and source.type == "HikariConfig":
        source.file = first
    followed = source.file or source.values or not given
    if not followed or (isinstance(first, _Properties) and not first.is_whole):
        source.opaque = f"the pool's settings are worked out at run time in {source.origin.path}"
    return source
