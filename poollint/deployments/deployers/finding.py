"""Finds the files that say what is deployed. A reader is imported only where its file is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename
from typing import TYPE_CHECKING

import orjson

from poollint.deployments.deployers.scripts import HELM, scripts_with
from poollint.deployments.environments import naming
from poollint.deployments.listing import Listing
from poollint.deployments.plain_manifests import by_file
from poollint.deployments.unit import Unit
from poollint.model.finding import InputError, Problem
from poollint.parsing.decoding import searchable
from poollint.parsing.paths import lineage, parent
from poollint.parsing.regex import lazy_regex
from poollint.sources.manifests import read_manifests
from poollint.sources.objects import TEMPLATES, items

if TYPE_CHECKING:
    from poollint.deployments.gitops.delivery import Delivery

_DEPLOYS = (
    rb'resource\s+"(?:kubernetes_|kubectl_manifest|helm_release|google_cloud_run|aws_ecs_service'
    rb"|azurerm_container_app)"
)
_HELMFILE = re.compile(r"helmfile(?:[._-][\w.-]+)?\.ya?ml(?:\.gotmpl)?")
_LISTS_RELEASES = lazy_regex(
    rb"(?ms)^helmfiles:|\A(?>.*?^releases:).*?^[ -]++(?:chart: *(?:[^\s{]|\{\{)|inherit:|<<:)"
)
# Helmfile refuses any other key at the top. A chart's values, or Helmwave's file, tend to have one.
_NOT_HELMFILE = lazy_regex(
    rb"(?m)^(?!(?:releases|repositories|environments|bases|helm(?:files|Defaults|Binary)|values"
    rb"|templates|hooks|commonLabels|namespace|kube(?:Context|Version)|apiVersions|lockFilePath"
    rb"|kustomizeBinary|missingFileHandler\w*):)\w+:"
)
_HELM_STEP = rb"|chart(?:[-_]?[pP]ath)?: "
_AUTO_DEPLOY = lazy_regex(r"auto-deploy-values[^/]*\.ya?ml$")
_ON_A_LAPTOP = lazy_regex(
    r"(?i)\bdebug=true|pullPolicy=Never|(?:domain|ingress)[^=]*=.*(?:localhost|(?<!cluster)\.local)$"
)
_SKAFFOLD = re.compile(r"skaffold(?:[._-][\w.-]+)?\.ya?ml")


class Deployers:
    def __init__(self, listing: Listing, manifests: list[str]) -> None:
        """`manifests` are the paths that no chart or kustomization accounts for."""
        self._listing, self._manifests, tree = listing, manifests, listing.tree
        self.inputs: set[str] = set()
        self.units: list[Unit] = []  # what they make without a render, and what they cannot read
        objects, self.unreadable = read_manifests(tree, manifests)
        for path in tree.named("cloudbuild.yaml", "cloudbuild.yml"):
            from poollint.deployments.cloud_run import services_in

            objects += services_in(tree, path)
        self.files, self.types = by_file(objects), {one.type for one in objects}
        if self.types & TEMPLATES:
            from poollint.deployments.deployers import openshift

            self.units += openshift.process(self.files, listing, self.inputs)
        if self.unreadable or any(group == "nais.io" for group, _ in self.types):
            from poollint.deployments.deployers import nais

            for path, own in (filled := nais.process(tree, self.inputs)).items():
                self.files.pop(path, None)
                self.units += own
            self.unreadable = [each for each in self.unreadable if each.origin.path not in filled]

    def terraform(self) -> tuple[list[Unit], list[Delivery]]:
        """The objects of each root, and the releases of them all."""
        tree = self._listing.tree
        paths = (p for p in tree.ending(".tf") if re.search(_DEPLOYS, tree.read_or_empty(p)))
        if not (holders := set(map(parent, paths))):
            return [], []
        from poollint.deployments.deployers.terraform import deployed_by

        roots, releases = deployed_by(self._listing, holders, self.inputs)
        self.units += roots
        return roots, releases

    def declarative(self) -> list[Delivery]:
        """Those of Helmfile and Tanka."""
        found: list[Delivery] = []
        tree = self._listing.tree
        helmfiles = [path for path in self._candidates if _HELMFILE.fullmatch(basename(path))]
        folded = (path for path in tree.paths if "helmfile.d/" in path)
        helmfiles += [path for path in folded if basename(parent(path)) == "helmfile.d"]
        # One that another includes is nothing by itself, and tends to lie deeper.
        helmfiles.sort(key=lambda p: (p.count("/"), not basename(p).startswith("helmfile.y")))
        for path in helmfiles + self._other_helmfiles(helmfiles):
            if path not in self.inputs and re.search(r"\.ya?ml(?:\.gotmpl)?$", path):
                from poollint.deployments.deployers import helmfile

                found += self._taken(helmfile.deliveries(path, self._listing, self.inputs))
        for path in self._candidates:
            if basename(path) == "main.jsonnet":
                from poollint.deployments.deployers import tanka

                found += self._taken(tanka.deliveries(path, self._listing))
        return found

    def _other_helmfiles(self, named: list[str]) -> list[str]:
        """Those for `helmfile -f`, by content. Below a named one they are its parts, or unused."""
        tree, homes = self._listing.tree, set(map(parent, named))
        paths = [path for path in self._manifests if not self.files.get(path)]
        paths += filter(self._listing.is_deployed, tree.ending(".gotmpl"))
        found = [
            (not re.search(rb"(?m)^(?:helmfiles|bases):", text), path.count("/"), path)
            for path in paths
            if b"releases:" in (data := tree.read_or_empty(path)) or b"helmfiles:" in data
            if _LISTS_RELEASES.search(text := searchable(data)) and not _NOT_HELMFILE.search(text)
            if homes.isdisjoint(lineage(parent(path))[1:]) and not naming.is_example(path)
        ]
        return [path for *_, path in sorted(found)]

    def imperative(self) -> list[Delivery]:
        """Those of pipelines and Skaffold. They often say one thing twice, so the first counts."""
        found: list[Delivery] = []
        if scripts := scripts_with(self._listing.tree, re.compile(HELM.encode() + _HELM_STEP)):
            from poollint.deployments.deployers import helm_commands

            found += self._taken(helm_commands.deliveries(scripts, self._listing))
        for path in self._candidates:
            if _SKAFFOLD.fullmatch(basename(path)):
                from poollint.deployments.deployers import skaffold

                found += self._taken(skaffold.deliveries(path, self._listing))
        if paths := [*filter(_AUTO_DEPLOY.search, self._listing.tree.under(".gitlab"))]:
            from poollint.deployments.deployers import auto_deploy

            found += self._taken(auto_deploy.deliveries(paths, self._listing))
        for one in filter(_is_for_a_laptop, found):
            one.environment = "local"
        first: dict[object, str | None] = {}

        def is_from_first_file(one: Delivery) -> bool:
            file = one.source.origin.path
            return first.setdefault((one.path, one.remote, one.values_files), file) == file

        return list(filter(is_from_first_file, found))

    @cached_property
    def _candidates(self) -> list[str]:
        tree = self._listing.tree
        names = (name for name in tree.names if name.startswith(("helmfile", "skaffold", "main.j")))
        return list(filter(self._listing.is_deployed, tree.named(*names)))

    def _taken(self, asked: Iterator[Delivery | Problem]) -> list[Delivery]:
        found = []
        try:
            for each in asked:
                if isinstance(each, Problem):
                    self.units.append(Unit("", problems=[each]))
                else:
                    found.append(each)
                    self.inputs.update(each.inputs)
        except InputError as error:
            self.units.append(Unit("", problems=[error.problem()]))
        return found


def _is_for_a_laptop(one: Delivery) -> bool:
    """Its settings show it, and no name says otherwise. Such a release tells nothing of prod."""
    names = " ".join([one.environment, one.namespace, one.source.origin.path or ""])
    given = (orjson.loads(each.json) for each in one.inline if each.role == "parameters")
    settings = (f"{each['name']}={each['value']}" for own in given for _, each in items(own))
    is_named = naming.stage_in(" ".join([names, *one.values_files]))
    return not is_named and any(map(_ON_A_LAPTOP.search, settings))
