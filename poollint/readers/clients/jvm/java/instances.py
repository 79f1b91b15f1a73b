"""Objects of the application's own plain classes: records, holders of settings and builders."""

import re

from poollint.model.origin import Origin
from poollint.parsing.syntax_trees import children, part, spelling
from poollint.readers.clients.jvm.java import effects, literals
from poollint.readers.clients.jvm.java.classes import JavaClass
from poollint.readers.clients.jvm.java.evaluate import (
    MAX_CALL_DEPTH,
    Evaluator,
    Frame,
    Instance,
    type_of,
)

# A framework may fill in or call whatever has an annotation.
_MANAGED = re.compile(r"@(?!Override|Getter|Suppress|No[nt]Null|Nullable|[a-z])")


class Instances(Evaluator):
    def construct(self, owner: JavaClass, given: list[object], depth: int) -> Instance | None:
        """None where the class is not plain. Its fields are then kept by class."""
        own = {n: field for n, field in owner.fields.items() if not effects.is_static(field[0])}
        constructor = owner.method(owner.name, len(given))
        components = [n for n, (field, _) in own.items() if field.type == "formal_parameter"]
        is_implicit = len(given) == len(components) and not owner.overloads(owner.name, len(given))
        if (
            not (constructor or is_implicit)
            or depth > MAX_CALL_DEPTH
            or part(owner.node, "superclass")
            or _MANAGED.search(spelling(owner.node))
            or any(re.search("DataSource|Hikari", spelling(field)) for field, _ in own.values())
            or any(each.type == "block" for each in children(owner.body))
            or re.search(r"\bthis\s*\(", spelling(constructor))
        ):
            return None
        made = Instance(owner, level=len(self.conditions))
        frame = Frame(owner, depth, base=made.level, this=made)
        catching, self.catching = self.catching, 0
        for name, (declaration, initial) in own.items():
            if initial or not effects.is_final(declaration):
                self._put(made, name, self.value(initial, frame), owner.origin(declaration))
        if constructor:
            self.call(constructor, given, Frame(owner, depth, this=made))
        else:
            for name, value in zip(components, given, strict=True):
                unknown = literals.unfollowed(owner.origin(own[name][0]))
                self.declare(name, type_of(own[name][0]), value or unknown, frame)
            self.value(owner.compact_constructor, frame)
            del self.conditions[made.level :]
            for name in components:
                self._put(made, name, frame.variables[name], owner.origin(owner.node))
        made.level, self.catching = 0, catching
        return made

    def _put(self, instance: Instance, name: str, value: object, origin: Origin) -> None:
        if owner := instance.declared:
            self.share(value, owner, name)
            value = literals.as_type(type_of(owner.fields[name][0]), value)
            instance.fields[name] = value or literals.unfollowed(origin)

    def member(self, instance: Instance, name: str, origin: Origin) -> object:
        owner = instance.declared
        is_exposed = instance.is_shared or self.repeats
        if owner and is_exposed and effects.may_change(self.classes, owner, name):
            return None
        return instance.fields.get(name)

    def set_member(self, instance: Instance, name: str, value: object, origin: Origin) -> None:
        if self.repeats:
            self.share(instance)
        old = self.member(instance, name, origin)
        conditions = self.conditions[instance.level :] + [literals.FAILS] * self.catching
        if conditions and name in instance.fields:
            value = self.either(old or literals.unfollowed(origin), value, origin, conditions)
        self._put(instance, name, value, origin)

    def lose(self, value: object, why: str, *, by_setter: bool = False) -> None:
        """A library can set any field that is not final."""
        if isinstance(value, Instance) and value.declared:
            self.share(value)
            for name, held in list(value.fields.items()):
                del value.fields[name]
                self.lose(held if isinstance(held, Instance) else None, why)
                declaration = value.declared.fields[name][0]
                is_final = effects.is_final(declaration)
                origin = value.declared.origin(declaration)
                value.fields[name] = held if is_final else literals.unfollowed(origin)
