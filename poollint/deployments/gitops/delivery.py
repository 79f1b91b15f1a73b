"""What a deployer asks to have deployed."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from poollint.deployments.kustomize.kustomization import kustomization_in
from poollint.deployments.listing import Listing
from poollint.model.finding import InputError, Problem, partly_checked
from poollint.model.origin import NOWHERE, Inline, Keys, Origin, Role
from poollint.model.text import HOLE
from poollint.parsing.paths import is_within, lineage
from poollint.parsing.remotes import Remote, chart_at
from poollint.sources.fields import listed
from poollint.sources.objects import KubeObject
from poollint.sources.tree import join

Lookup = Callable[[str], KubeObject | None]  # a ConfigMap beside the Flux object, by name


@dataclass(slots=True)
class Variables:
    """For Flux to put in place of ${NAME}."""

    values: dict[str, tuple[str, Origin]] = field(default_factory=dict)
    unseen: str = ""  # a source that may set any other


@dataclass(slots=True)
class Delivery:
    source: KubeObject
    name: str  # the source's own, or one that an ApplicationSet generates
    path: str | None  # the directory to deploy; None if it is not in this repository
    release: str = ""
    namespace: str = ""
    cluster: str = ""  # empty for the one that the deployer runs in
    values_files: tuple[str, ...] = ()
    inline: tuple[Inline, ...] = ()
    recurse: bool = True  # into a plain directory's subdirectories
    wanted: Callable[[str], bool] = bool  # of a plain directory's files, by relative path
    variables: Variables | None = None
    assumed: str = ""
    remote: str = ""  # what it names instead of a directory here
    repository: str = ""  # the name of the one that Argo CD takes `path` from
    can_pull: bool = False
    is_chart: bool = False  # even if a kustomization lies beside it
    has_defaults: bool = True  # as on Recipe
    environment: str = ""  # where the deployer itself names one
    # Whether its name or namespace may give its environment. A Terraform root's own workloads
    # have no such name, and would be counted again in each environment that its releases made.
    names_stage: bool = True
    inputs: tuple[str, ...] = ()  # other files that went into it
    unread: list[Keys] = field(default_factory=list)  # fields that may change what is deployed

    def give(self, role: Role, body: object, origin: Origin = NOWHERE) -> None:
        self.inline += (Inline.of(role, body, origin),)

    @property
    def is_flux(self) -> bool:
        return self.source.type[0].endswith("fluxcd.io")


def repository_root(
    listing: Listing, path: str, asker: KubeObject, remote: Remote | None
) -> str | None:
    """The directory from which `path` leads to something to deploy.

    A repository's address cannot be compared with a checkout's, which may be a fork or a mirror.
    Only among several roots does its name choose one.
    """
    tree = listing.tree
    named = remote and tree.scope.root_called(remote.name)
    own = tree.scope.root_of(asker.origin.path or "") if named is None else named
    for root in [own] if tree.scope.roots else reversed(lineage(listing.scope)):
        target = join(root, path.lstrip("/"))
        if tree.under(target) or tree.is_chart(target) or kustomization_in(tree, target):
            return root
    return None


def bring(delivery: Delivery, remote: Remote | None, path: str, listing: Listing) -> str | None:
    """Deliver `path` from what was pulled, if it was. Returns the root of that."""
    delivery.can_pull = remote is not None
    root = remote and listing.tree.bring(remote)
    if root is not None:
        with suppress(InputError):
            listing.tree.entries(directory := join(root, path.lstrip("/")))
            delivery.path = directory
            return root
        delivery.can_pull = False
    return None


def use_local_copy(delivery: Delivery, listing: Listing) -> None:
    """A chart that is pulled from a registry may have been published from this repository."""
    if delivery.path is None and len(namesakes := listing.charts_called(delivery.remote)) == 1:
        delivery.path = namesakes[0]
        delivery.assumed = f"the published chart {delivery.remote} is the one in {delivery.path}"


def asked_for(kind: str, name: str, origin: Origin, namespace: str) -> Delivery:
    """A name or a namespace that is given only at run time is left to be worked out."""
    name, namespace = ("" if HOLE in each else each for each in (name, namespace))
    source = KubeObject(("", kind), namespace, name, {}, origin)
    return Delivery(source, name, None, name, namespace, inputs=(origin.path or "",))


def set_chart(
    delivery: Delivery,
    directory: str,
    chart: str,
    listing: Listing,
    version: str,
    repositories: dict[str, str],
) -> None:
    """`chart` is a path from `directory`, an address, or a name in one of the `repositories`."""
    delivery.is_chart = True
    if listing.tree.is_chart(path := join(directory, chart)):
        delivery.path = path
    else:
        packed = chart.rstrip("/").rpartition("/")[2].replace(HOLE, "*")
        delivery.remote = re.sub(r"(?<=\w)-?(?:\*|(?<=-)v?\d+\.).*(?<=\.tgz)$", "", packed)
        alias, name = chart.split("/", 1) if "/" in chart else ("", chart)
        address = repositories.get(alias, "")
        if chart.startswith("oci://"):
            address, name = chart, ""
        if address and HOLE not in address + name + version:
            bring(delivery, chart_at(address, name, version), "", listing)
        use_local_copy(delivery, listing)
    delivery.name = delivery.name or (delivery.path or delivery.remote).rpartition("/")[2]


def doubt_of(delivery: Delivery) -> Problem | None:
    """For the fields that no reader understands."""
    if not (names := listed(delivery.unread)):
        return None
    subject, cause = f"{delivery.source.kind} {delivery.name}", f"poollint does not read {names}"
    delivery.assumed = delivery.assumed or f"{subject} is the same without {names}"
    cure = "render it yourself, and pipe the output to `poollint check -`"
    origin = delivery.source.origin
    return partly_checked(subject, cause, origin, cure, aspect=names, subject=subject)


def is_left_out(listing: Listing, directory: str) -> bool:
    """Whether it is excluded or ignored: among what is to be checked, and yet not listed."""
    return is_within(directory, listing.scope) and not listing.tree.under(directory)
