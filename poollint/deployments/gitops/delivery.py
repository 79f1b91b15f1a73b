"""What a deployer asks to have deployed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from poollint.deployments.kustomize.kustomization import kustomization_in
from poollint.deployments.listing import Listing
from poollint.model.finding import InputError, Problem, Remedy, Trouble
from poollint.model.origin import Inline, Keys, Origin
from poollint.parsing.paths import is_within, lineage
from poollint.parsing.remotes import Remote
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
        if tree.under(target) or tree.is_file(join(target, "Chart.yaml")):
            return root
        if kustomization_in(tree, target) is not None:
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


def doubt_of(delivery: Delivery) -> Problem | None:
    """For the fields that no reader understands."""
    paths = (".".join(key for key in keys if isinstance(key, str)) for keys in delivery.unread)
    if not (names := ", ".join(dict.fromkeys(paths))):
        return None
    subject, cause = f"{delivery.source.kind} {delivery.name}", f"poollint does not read {names}"
    delivery.assumed = delivery.assumed or f"{subject} is the same without {names}"
    remedy = Remedy("render it yourself, and pipe the output to `poollint check -`")
    message, origin = f"{subject} was not checked in full: {cause}", delivery.source.origin
    return Problem(Trouble.NOT_CHECKED, message, origin, remedy, names, "", subject, cause=cause)


def is_left_out(listing: Listing, directory: str) -> bool:
    """Whether it is excluded or ignored: among what is to be checked, and yet not listed."""
    return is_within(directory, listing.scope) and not listing.tree.under(directory)
