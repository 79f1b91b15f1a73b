"""Finds the charts, and pairs each with the values files that are meant for it."""

import posixpath
import re
from collections import defaultdict
from functools import cache, cached_property
from itertools import chain

from poollint.catalogue.images import last_segment
from poollint.deployments.environments import naming
from poollint.deployments.environments.naming import words
from poollint.deployments.helm import values_files
from poollint.deployments.helm.values_files import chart_named_by
from poollint.deployments.listing import Listing
from poollint.deployments.unit import Unit
from poollint.model.origin import Recipe
from poollint.parsing.paths import lineage, parent
from poollint.parsing.scalars import scalars
from poollint.sources.objects import dig, items, string
from poollint.sources.tree import join

# Values files that are passed together, by the path of one file that could stand for them all.
Stacks = dict[str, list[str]]

_OWN_FOLDERS = ("templates", "charts", "crds", "ci", "files")
_NAMING_KEYS = (
    ("image",),
    ("image", "repository"),
    ("name",),
    ("nameOverride",),
    ("fullnameOverride",),
)
_NO_SUBJECT = {"", *naming.SHARED}
_PATH = re.compile(rb"""\bpath: ["']?([\w./-]+)["']?\s""")
_USED_KEY = re.compile(rb"\.Values\.(\w+)")


class Releases:
    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._load = cache(listing.tree.mapping_or_empty)
        self._templates = cache(self._read_templates)
        self._keys_of = cache(self._keys_known_to)
        self._directories = {*map(parent, listing.named("Chart.yaml")), *self._enclosing()}
        self._charts = {
            chart: metadata
            for chart in sorted(self._directories)
            if not self.owns(chart)
            if (metadata := self._load(join(chart, "Chart.yaml"))).get("type") != "library"
        }
        self.subcharts: set[str | None] = set()  # known once the units are
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._below: dict[str, set[str]] = defaultdict(set)
        for chart in self._charts:
            for name in self._names_of(chart):
                self._by_name[name].add(chart)
            for directory in lineage(chart):
                self._below[directory].add(chart)

    def owns(self, directory: str) -> bool:
        """Whether it holds a chart's templates or subcharts, which are nothing by themselves."""
        return bool(self._directories) and any(
            posixpath.basename(above) in _OWN_FOLDERS and parent(above) in self._directories
            for above in lineage(directory)
        )

    def delivers(self, chart: str) -> bool:
        """Whether it looks like a chart of Argo CD Applications."""
        return b"kind: Application" in self._templates(chart)

    @cached_property
    def named_by_charts(self) -> set[str]:
        """The paths that charts of Applications can deploy, if their values ask for them."""
        texts = (self._templates(chart) for chart in self._charts if self.delivers(chart))
        return {path.decode() for text in texts for path in _PATH.findall(text)}

    def units(self) -> list[Unit]:
        values: dict[str, list[str]] = {chart: [] for chart in self._charts}
        for path in self._values_files() if values else ():
            if (chart := self._chart_for(path)) is not None:
                values[chart].append(path)
        self.subcharts = self._subcharts(values)
        units = []
        for chart, paths in values.items():
            stacks = self._stacks(paths)
            for release, own in self._by_release(chart, list(stacks)).items():
                own_stacks = {path: stacks[path] for path in own}
                found = _units_of(chart, release, own_stacks, self._named_within(own))
                if found[-1].stands_in and self._defaults_are_production(chart, found[:-1]):
                    found[-1].name, found[-1].stands_in = "prod", False
                units += found
        return [unit for unit in units if unit.path not in self.subcharts]

    def _defaults_are_production(self, chart: str, others: list[Unit]) -> bool:
        """They say so, and each other environment's values put a lower stage in that place."""
        defaults = self._load(join(chart, "values.yaml"))
        return any(
            naming.fold(string(defaults, key)) == "prod"
            and all(
                naming.stage_in(string(self._load(unit.path), key)) not in ("", "prod")
                for unit in others
            )
            for key in ("environment", "env", "stage")
        )

    def _subcharts(self, values: dict[str, list[str]]) -> set[str | None]:
        """But for a published chart that its neighbour only offers, and leaves switched off."""
        wanted = [
            (chart, one)
            for chart, own in self._charts.items()
            for _, one in items(own, "dependencies")
            if values[chart]
            or string(one, "repository").startswith("file://")
            or dig(self._load(join(chart, "values.yaml")), *string(one, "condition").split("."))
            is not False
        ]
        if not wanted:
            return set()
        from poollint.deployments.helm.chart import local_dependency

        return {local_dependency(self._listing.tree, chart, one) for chart, one in wanted}

    def _values_files(self) -> list[str]:
        return [
            path
            for directory, paths in self._listing.directories.items()
            if not self.owns(directory)
            for path in paths
            if values_files.may_be_values(path, beside_chart=directory in self._directories)
            or (self._is_above_charts(directory) and chart_named_by(path) in self._by_name)
            if not self._is_manifest(path)
        ]

    def _is_above_charts(self, directory: str) -> bool:
        return directory in self._below and directory not in self._directories

    def _named_within(self, paths: list[str]) -> dict[str, str]:
        """values-base.yaml is an environment's if it says `name: base`, as its peers do."""
        if not any(values_files.subject_of(path) in naming.SHARED for path in paths):
            return {}
        names = {path: values_files.subject_of(path) for path in paths}
        found = {p: name for p, name in names.items() if name in self._load(p).values()}
        return found if len(found) > 1 else {}

    def _is_manifest(self, path: str) -> bool:
        # Most values files need no parsing to tell. The text may be UTF-16.
        text = self._listing.tree.read_or_empty(path).replace(b"\0", b"")
        return b"apiVersion" in text and {"apiVersion", "kind"} <= self._load(path).keys()

    def _chart_for(self, path: str) -> str | None:
        """The chart beside it, else that its path names, else the only one near it.

        Values for somebody else's chart lie about too, so most keys must be ones that it knows.
        """
        directory = parent(path)
        if directory in self._directories:
            # tempo-values.yaml, which a template names, is for a chart that this one deploys.
            other = re.match(r".+[._-]values\b", posixpath.basename(path))
            if other and other[0].encode() in self._templates(directory):
                return None
            return directory if directory in self._charts else None
        names = [*values_files.names_in(path, ""), chart_named_by(path)]
        named = next((self._by_name[name] for name in names if name in self._by_name), set())
        near = next(self._below[above] for above in lineage(directory) if above in self._below)
        holder = [above for above in lineage(directory) if above in self._charts][:1]
        keys = self._load(path).keys()
        for charts, share in ((named, 0.5), (named & near, 0.5), (holder, 0.5), (near, 0.8)):
            if keys and len(charts) == 1:
                (chart,) = charts
                if len(keys & self._keys_of(chart)) >= share * len(keys):
                    return chart
        return None

    def _stacks(self, paths: list[str]) -> Stacks:
        """An environment's values may be split into files that each set something else."""
        stacks = {path: [path] for path in paths}
        layers = defaultdict(list)
        for path in paths:
            # Those beside a chart are its alternatives, wherever the chart is.
            if values_files.may_be_layer(path) and parent(path) not in self._charts:
                layers[parent(path)].append(path)
        for directory, own in layers.items():
            parts = [path for path in own if values_files.subject_of(path) not in _NO_SUBJECT]
            keys = [key for path in parts for key in scalars(self._load(path))]
            if len(own) > 1 and len(keys) == len(set(keys)):
                for path in own:
                    del stacks[path]
                stacks[join(directory, "values.yaml")] = sorted(own, key=lambda path: path in parts)
        return stacks

    def _by_release(self, chart: str, paths: list[str]) -> dict[str, list[str]]:
        """Several services may share a chart, each with values in a place named after it."""
        services = set() if self.delivers(chart) else self._services_among(paths)
        releases = defaultdict(list)
        for path in paths:
            names = [] if parent(path) == chart else values_files.names_in(path, chart)
            if values_files.subject_of(path) in services:
                names = [values_files.subject_of(path)]
            is_own = not names or not self._names_of(chart).isdisjoint(names)
            releases["" if is_own else names[0]].append(path)
        own = releases.pop("", [])
        if len(releases) < 2:
            # A lone name is only a folder's. Its bare values are more likely for another chart.
            return {"": own + list(filter(values_files.environment_of, chain(*releases.values())))}
        if all(parent(path) == chart and values_files.is_common(path, "", "") for path in own):
            return {name: own + each for name, each in releases.items()}
        return {"": own, **releases}

    def _services_among(self, paths: list[str]) -> set[str]:
        """values-orders.yaml is for a service if its image is called so; values-eu.yaml is not."""
        subjects = {path: values_files.subject_of(path) for path in paths}
        services = set()
        for name in dict.fromkeys(subjects.values()):
            if name and any(self._deploys(path, name) for path in paths if subjects[path] == name):
                services.add(name)
            elif name not in naming.SHARED:
                return set()
        return services if len(services) > 1 else set()

    def _deploys(self, path: str, service: str) -> bool:
        names = (last_segment(string(self._load(path), *keys)) for keys in _NAMING_KEYS)
        return any(f"{name}-".startswith(f"{service}-") for name in names)

    def _names_of(self, chart: str) -> set[str]:
        names = (posixpath.basename(chart), string(self._charts[chart], "name"))
        return {"-".join(words(name)) for name in names} - {""}

    def _keys_known_to(self, chart: str) -> set[str]:
        keys = {"global", *self._load(join(chart, "values.yaml"))}
        for _, dependency in items(self._charts[chart], "dependencies"):
            keys.add(string(dependency, "alias") or string(dependency, "name"))
        return keys | {key.decode() for key in _USED_KEY.findall(self._templates(chart))}

    def _read_templates(self, chart: str) -> bytes:
        tree = self._listing.tree
        return b"\n".join(map(tree.read_or_empty, tree.under(join(chart, "templates"))))

    def _enclosing(self) -> list[str]:
        """The chart that is not to be checked as a whole, but has a file that is."""
        tree = self._listing.tree
        return [
            directory
            for directory in lineage(self._listing.scope)
            if (path := join(directory, "Chart.yaml")) not in tree and tree.is_file(path)
            if tree.under(join(directory, "templates"))
            or any(values_files.may_be_values(path, beside_chart=False) for path in tree.paths)
        ]


def _units_of(chart: str, release: str, stacks: Stacks, named: dict[str, str]) -> list[Unit]:
    own = naming.environment_of(chart)
    shared = [path for path in stacks if values_files.is_common(path, own, release)]
    shared = [path for path in shared if path not in named]
    common = [file for path in shared for file in stacks[path]]
    names = {
        path: values_files.environment_of(path, release, posixpath.basename(chart))
        or named.get(path, "")
        for path in stacks
        if path not in shared
    }
    units = []
    for path, name in names.items():
        # values-prod-eu.yaml lies over values-prod.yaml.
        stage = naming.stage_in(name)
        under = [
            p for p in names if names[p] == stage != name and stage and parent(p) == parent(path)
        ]
        files = (*common, *(stacks[under[0]] if len(under) == 1 else ()), *stacks[path])
        units.append(Unit(files[-1], name, Recipe("helm", chart, files, release)))
    if any(unit.name == own for unit in units):
        return units
    stands_in = bool(units) and not own
    place = common[-1] if release and common else chart
    recipe = Recipe("helm", chart, tuple(common), release)
    return [*units, Unit(place, naming.DEFAULT if stands_in else own, recipe, stands_in=stands_in)]
