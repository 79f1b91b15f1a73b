"""Spring Boot's configuration files, in the order in which they win."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from poollint.model.finding import Problem, Remedy, Trouble
from poollint.model.origin import NOWHERE
from poollint.model.text import HOLE, Gap, Text
from poollint.readers.clients.jvm.config.key_spellings import flat
from poollint.readers.clients.jvm.config.profiles import active_profiles, holds, unproven
from poollint.readers.clients.jvm.config.settings import Settings, Source
from poollint.readers.clients.jvm.loading.locations import EXTENSIONS, Locations

MAX_IMPORTS = 100
_CONFIG_DATA_SINCE = (2, 4)
_STEERING = ("springconfig", "springprofiles")
_REMOTE = re.compile(r"(?!file:|classpath\*?:|configtree:)[a-z][\w+-]*:")
_ONLY_SECRETS = re.compile(r"vault|secret|sm:")
_BOOTSTRAP_CLIENTS = r"spring-cloud-.*(?:starter-config|config-client|-config$|kubernetes.*-all)"


def _on_class_path(location: str) -> str:
    return location if location.startswith(("file:", "classpath")) else f"classpath:{location}"


@dataclass(slots=True)
class Loader:
    """Reads the files twice, as Spring does: first to learn the profiles, then with them."""

    files: Locations
    outside: Settings
    boot: tuple[int, ...] | None
    profiles: list[str] | None = None
    loaded: list[Source] = field(default_factory=list)  # lowest first
    imported: set[str] = field(default_factory=set)

    def settings(self) -> Settings:
        profiles = active_profiles(self._read())
        self.profiles = [profile.value for profile in profiles]
        settings = self._read()
        if self._is_legacy:
            # Before 2.4, a profile's own file could include further profiles.
            self.profiles = [profile.value for profile in active_profiles(settings)]
            settings = self._read()
        project = self.files.project
        if (stand_in := unproven(profiles)) and (not project or project.has_profile_settings):
            self.loaded += stand_in
            settings = self._current()
        settings.profiles = self.profiles
        return settings

    @property
    def _is_legacy(self) -> bool:
        asked = self.outside.string("spring.config.use-legacy-processing") == "true"
        return asked or (self.boot is not None and self.boot < _CONFIG_DATA_SINCE)

    def _current(self) -> Settings:
        return self.outside.over(self.loaded)

    def _read(self) -> Settings:
        self.loaded, self.imported = [], set()
        for group in self._groups():
            self._load_group(group)
        for location in self.outside.listed("spring.config.import"):
            self._import(location.value)
        project = self.files.project
        if project and (bootstrap := self.files.named("classpath:", "bootstrap")):
            self.loaded[:0] = bootstrap[:1]
            if project.build.has(_BOOTSTRAP_CLIENTS):
                self._add_remote("configserver:")
        if project and self.profiles is not None:
            self.loaded[:0] = self._named_in_code(project.property_sources)
        return self._current()

    def _named_in_code(self, locations: list[tuple[str, str]]) -> Iterator[Source]:
        for written, doubt in locations[:MAX_IMPORTS]:
            location = self._current().expand(Text(written, NOWHERE)).text.value
            for document in self._documents(_on_class_path(location), ""):
                yield replace(document, doubt=doubt)

    @property
    def _stems(self) -> list[str]:
        return [each.value for each in self.outside.listed("spring.config.name")] or ["application"]

    def _groups(self) -> list[list[str]]:
        """Lowest first. Within a group, any profile's file beats every plain one."""
        named, added = (
            [each.value.split(";") for each in self.outside.listed(f"spring.config.{key}")]
            for key in ("location", "additional-location")
        )
        if self.files.directory:
            external = ["./", "./config/", "./config/*/"]
        else:
            external = self.files.likely_directories(self._stems[0])
        groups = (named or [["classpath:/", "classpath:/config/"], external]) + added
        return [[each for group in groups for each in group]] if self._is_legacy else groups

    def _load_group(self, group: list[str]) -> None:
        for suffix in ["", *(f"-{profile}" for profile in self.profiles or ())]:
            for location in group:
                for document in self._documents(location.removeprefix("optional:"), suffix):
                    self._add(document, profiled=bool(suffix))

    def _documents(self, location: str, suffix: str) -> list[Source]:
        location = re.sub(r"^file:", "", location).replace("classpath*:", "classpath:")
        if HOLE in location:
            return [Source({}, gap=Gap("a configuration file's location is set at run time"))]
        if location.endswith(("/", ":")):
            return [
                document
                for folder in self._folders(location)
                for stem in self._stems
                for document in self.files.named(folder, stem + suffix)
            ]
        if hinted := re.fullmatch(r"(.*)\[\.(\w+)\]", location):
            return self.files.load(hinted[1] + suffix, hinted[2])
        stem, extension = posixpath.splitext(location)
        return self.files.load(stem + suffix + extension) if extension[1:] in EXTENSIONS else []

    def _folders(self, location: str) -> list[str]:
        return self.files.subdirectories(location[:-2]) if location.endswith("/*/") else [location]

    def _add(self, document: Source, *, profiled: bool) -> None:
        if not any(flat(name).startswith(_STEERING) for name in document.values):
            self.loaded.append(document)
            return
        own = self._current().only(document)
        old_selector = own.listed("spring.profiles")
        conditions = own.listed("spring.config.activate.on-profile") or old_selector
        platform = own.string("spring.config.activate.on-cloud-platform").lower()
        self._refuse(old_selector, "use spring.config.activate.on-profile")
        if platform not in ("", "kubernetes") or (conditions and self.profiles is None):
            return
        if conditions and not any(holds(each.value, self.profiles or ()) for each in conditions):
            return
        if profiled or conditions:
            self._refuse(own.listed("spring.profiles.active"), "set it outside the profile")
        self.loaded.append(document)
        for location in self._current().only(document).listed("spring.config.import"):
            self._import(location.value)

    def _refuse(self, written: list[Text], cure: str) -> None:
        if not written or self.boot is None or self._is_legacy or self.profiles is None:
            return
        if self._current().string("spring.config.use-legacy-processing") != "true":
            name, origin = written[0].name, written[0].origin
            message = f"Spring Boot 2.4 and later refuse {name} here, and will not start"
            problem = Problem(Trouble.INVALID, message, origin, Remedy(cure), name)
            self.files.problems.append(problem)

    def _import(self, location: str) -> None:
        target = location.removeprefix("optional:")
        if target in self.imported:
            return
        if len(self.imported) >= MAX_IMPORTS:
            self.loaded.append(Source({}, gap=Gap(f"there are over {MAX_IMPORTS} imports")))
            return
        self.imported.add(target)
        if target.startswith("configtree:"):
            self._add_tree(target.removeprefix("configtree:"))
        elif _REMOTE.match(target):
            self._add_remote(target)
        else:
            if not (target.startswith("/") or self._documents(target, "")):
                # A bare name is relative to the importing file, which is nearly always packaged.
                target = _on_class_path(target)
            if target == location and not self._documents(target, ""):
                gap = Gap(f"the imported {posixpath.basename(target)} is not in sight")
                self.loaded.append(Source({}, gap=gap))
            self._load_group([target])

    def _add_remote(self, location: str) -> None:
        scheme = location.partition(":")[0]
        if scheme != "configserver" or not self._current().is_off("spring.cloud.config.enabled"):
            gap = Gap(f"settings imported from {scheme} are not in sight")
            self.loaded.append(Source({}, gap=gap, overrides=not _ONLY_SECRETS.search(location)))

    def _add_tree(self, directory: str) -> None:
        container = self.files.container
        for folder in self._folders(directory):
            root = self.files.absolute(folder).rstrip("/") + "/"
            values = {
                key: replace(text, value=text.value.removesuffix("\n"), name=key)
                for path, text in container.files.items()
                if path.startswith(root) and (key := path[len(root) :].replace("/", "."))
            }
            unseen = container.unseen_mounts.items()
            gap = next((gap for mount, gap in unseen if f"{mount}/".startswith(root)), None)
            self.loaded.append(Source(values, gap=gap, overrides=False, written={}))
