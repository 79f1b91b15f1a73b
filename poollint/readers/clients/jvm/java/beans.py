"""What Spring injects into Java code: values, bound properties and other beans."""

from abc import abstractmethod
from dataclasses import dataclass

from tree_sitter import Node

from poollint.evaluation import texts
from poollint.model.origin import Origin
from poollint.model.text import Text
from poollint.parsing.syntax_trees import part
from poollint.readers.clients.jvm.config.key_spellings import kebab
from poollint.readers.clients.jvm.data_source import Guard
from poollint.readers.clients.jvm.java import effects, literals
from poollint.readers.clients.jvm.java.classes import (
    Annotations,
    Classes,
    JavaClass,
    annotations_of,
)
from poollint.readers.clients.jvm.java.decisions import Decider
from poollint.readers.clients.jvm.java.evaluate import Frame, Instance, type_of
from poollint.readers.clients.jvm.java.literals import SCALARS, Surroundings

_USUALLY_TRUE = ("ConditionalOnMissingBean", "ConditionalOnClass", "ConditionalOnProperty")


@dataclass(slots=True, eq=False, kw_only=True)
class Bound(Instance):
    """An object whose fields are the settings under a prefix."""

    prefix: str


@dataclass(slots=True)
class Bean:
    name: str
    type: str
    owner: JavaClass
    method: Node
    marks: Annotations


class Injector(Decider):
    def __init__(self, classes: Classes, owners: list[JavaClass], around: Surroundings) -> None:
        super().__init__(classes, around)
        self.beans: dict[int, Bean] = {}
        self._made: dict[int, object] = {}
        for owner in owners:
            for method in owner.methods:
                if "Bean" in (marks := annotations_of(method)):
                    name = self.argument(marks["Bean"], owner, "name") or part(method, "name")
                    self.beans[method.id] = Bean(name, type_of(method), owner, method, marks)

    @abstractmethod
    def make(self, bean: Bean) -> object: ...

    def bean(self, bean: Bean) -> object:
        """A bean is made once, however many ask for it."""
        if bean.method.id not in self._made:
            self._made[bean.method.id] = None
            self._made[bean.method.id] = self.make(bean)
            self.share(self._made[bean.method.id])
        return self._made[bean.method.id]

    def call(self, method: Node, given: list[object], frame: Frame) -> object:
        bean = self.beans.get(method.id)
        return self.bean(bean) if bean else super().call(method, given, frame)

    def member(self, instance: Instance, name: str, origin: Origin) -> object:
        if isinstance(instance, Bound) and name not in instance.fields:
            return self.property(instance, name, origin)
        return super().member(instance, name, origin)

    def set_member(self, instance: Instance, name: str, value: object, origin: Origin) -> None:
        is_bound = isinstance(instance, Bound)
        super().set_member(instance, name, None if is_bound else value, origin)

    def argument(self, arguments: dict[str, Node] | None, owner: JavaClass, alias: str = "") -> str:
        node = arguments and (arguments.get("value") or arguments.get(alias))
        return "".join(text.value for text in self.constant(node or None, owner)[:1])

    def prefix(self, marks: Annotations, owner: JavaClass) -> str:
        return self.argument(marks.get("ConfigurationProperties"), owner, "prefix")

    def injected(self, declaration: Node, name: str, owner: JavaClass) -> object:
        marks, type = annotations_of(declaration), type_of(declaration)
        for written in self.constant(marks.get("Value", {}).get("value"), owner):
            if "#{" in written.value:
                return literals.unfollowed(written.origin)
            return _bound_to(type, written)
        if type in SCALARS:
            prefix = self.prefix(annotations_of(owner.node), owner)
            is_bound = prefix and name in owner.fields and not name.isupper()
            origin = owner.origin(declaration)
            return self.property(Bound(owner, prefix=prefix), name, origin) if is_bound else None
        wanted = self.argument(marks.get("Qualifier") or marks.get("Named"), owner)
        if bean := self._find_bean(wanted, name, type):
            return self.bean(bean)
        declared = self.classes.find(type, owner)
        if declared and (prefix := self.prefix(annotations_of(declared.node), declared)):
            return Bound(declared, prefix=prefix)
        return Bound(None, prefix="spring.datasource") if type == "DataSourceProperties" else None

    def _find_bean(self, qualifier: str, name: str, type: str) -> Bean | None:
        beans = self.beans.values()
        if qualifier:
            aliases = {self.argument(b.marks.get("Qualifier"), b.owner): b for b in beans}
            return next((each for each in beans if each.name == qualifier), aliases.get(qualifier))
        fitting = [each for each in beans if type and each.type.endswith(type)]
        primary = [each for each in fitting if "Primary" in each.marks]
        named = [each for each in fitting if each.name == name]
        return next((each[0] for each in (primary, named, fitting) if len(each) == 1), None)

    def property(self, bound: Bound, name: str, origin: Origin) -> object:
        key, declared = f"{bound.prefix}.{kebab(name)}", bound.declared
        look_up = Text(f"${{{key}}}", origin.at(1, 1, 0))
        if declared is None:
            return look_up
        if name not in declared.fields or effects.is_written_later(self.classes, declared, name):
            return None
        if (checks := declared.compact_constructor) and name in effects.written_in(checks):
            return None
        declaration, initial = declared.fields[name]
        if (type := type_of(declaration)) not in SCALARS:
            nested = self.classes.find(type, declared)
            return Bound(nested, prefix=key) if nested else None
        if initial := initial or annotations_of(declaration).get("DefaultValue", {}).get("value"):
            look_up = literals.with_default(look_up, self.text(initial, Frame(declared)))
        return _bound_to(type, look_up)

    def guard(self, owner: JavaClass, method: Node) -> Guard:
        profiles, properties, doubt = [], [], ""
        for marks in map(annotations_of, (method, *(each.node for each in owner.enclosing()))):
            if written := self.constant(marks.get("Profile", {}).get("value"), owner):
                profiles.append(tuple(each.value for each in written))
            if given := marks.get("ConditionalOnProperty"):
                prefix, wanted, if_unset = (
                    "".join(each.value for each in self.constant(given.get(name), owner))
                    for name in ("prefix", "havingValue", "matchIfMissing")
                )
                for key in self.constant(given.get("name") or given.get("value"), owner):
                    whole = f"{prefix.rstrip('.')}.{key.value}".lstrip(".")
                    properties.append((whole, wanted, if_unset == "true"))
            for name in marks:
                if name.startswith("Conditional") and name not in _USUALLY_TRUE:
                    doubt = f"the @{name} in {owner.name} holds"
        return Guard(tuple(profiles), tuple(properties), doubt)


def _bound_to(type: str, text: Text) -> Text:
    kinds = {"string": Text, "boolean": texts.Boolean}
    return texts.typed(kinds.get(type.lower(), texts.Number), text)
