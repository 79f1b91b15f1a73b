"""Joins the fleets of clusters that run at the same time: their servers, and their traffic."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from itertools import permutations

from poollint.model.config import Config
from poollint.model.database import Database
from poollint.model.fleet import Cluster, Fleet, Share
from poollint.model.load import Load
from poollint.model.workload import Workload
from poollint.parsing.regex import lazy_regex

# Names that a provider gives to one server in the world.
_UNIQUE = lazy_regex(
    r"\.(?:rds\.amazonaws\.com(?:\.cn)?|database\.azure\.com|neon\.tech|supabase\.co|psdb\.cloud"
    r"|aivencloud\.com|ondigitalocean\.com|postgresbridge\.com|cloud\.timescale\.com)$"
    r"|^[\w.-]+:[\w-]+:[\w-]+$"
)
# A Service's name leads to another server in each cluster. Two labels are its name and namespace.
_IN_CLUSTER = lazy_regex(
    r"[^.:]*(?:\.(?!(?:internal|corp|lan|com|net)\b)[^.:]*)?(?::\d+)?$|.*\.(?:svc|cluster\.local)\b"
)


def may_be_shared(database: Database, config: Config) -> bool:
    if database.namespace:
        return False
    if database.hosts:
        return not all(map(_IN_CLUSTER.match, database.hosts))
    return database.name in config.databases


def may_share_beyond_stage(fleet: Fleet, cluster_stage: str, config: Config) -> bool:
    """Whether a cluster of another stage may share one of its servers, or some of its traffic."""
    shared = [each for each in fleet.databases if may_be_shared(each, config)]
    if not cluster_stage:
        return bool(shared) or any(each.traffic.classes for each in fleet.workloads)
    return any(e.name in config.databases or any(map(_UNIQUE.search, e.hosts)) for e in shared)


def join_clusters(fleets: Mapping[Fleet, Cluster], config: Config) -> None:
    """Tell each fleet who else reaches its servers, and who else serves its workloads' traffic."""
    if len({cluster.name for cluster in fleets.values()}) < 2:
        return
    servers = defaultdict(list)
    served: dict[Hashable, list[tuple[Cluster, Workload]]] = defaultdict(list)
    for fleet, cluster in fleets.items():
        for database in fleet.databases:
            if may_be_shared(database, config):
                servers[database.name].append((fleet, database))
        for workload in fleet.workloads:
            if workload.traffic.classes and workload.id not in cluster.borrowed:
                served[_declared_traffic(workload), cluster.stage].append((cluster, workload))
    for reaching in servers.values():
        for (fleet, database), (other, same) in permutations(reaching, 2):
            here, there = fleets[fleet], fleets[other]
            doubt = _doubt(here, there, database, same, config)
            if doubt is not None:
                share = Share(there.name, other, same, doubt, here.borrowed & there.borrowed)
                _add(fleet.shares.setdefault(database, []), share)
    for serving in served.values():
        for (here, workload), (there, namesake) in permutations(serving, 2):
            if _run_together(here, there):
                workload.namesakes.setdefault(there.name, namesake)


def _run_together(one: Cluster, other: Cluster) -> bool:
    """By their names alone, prod-eu and prod-us do. prod and prod-ha are two ways to install."""
    if one.name == other.name:
        return False
    if one.is_live and other.is_live:
        return True
    is_region = one.stage not in (one.name, other.name)
    return bool(one.stage and other.stage and (one.stage != other.stage or is_region))


def _doubt(
    here: Cluster, there: Cluster, database: Database, same: Database, config: Config
) -> str | None:
    """What adding the two rests on: empty if nothing, and None if they are not to be added."""
    declared = config.databases.get(database.name)
    if declared and declared.environments and here.name != there.name:
        return ""
    hosts = set(database.hosts) & set(same.hosts)
    if not _run_together(here, there) or not (hosts or declared):
        return None
    is_unique, is_deployed = any(map(_UNIQUE.search, hosts)), here.is_deployed and there.is_deployed
    if is_deployed and hosts and (is_unique or declared):
        return ""
    # One Secret's name, or one private name, is usually another server in another stage.
    if not is_unique and here.stage != there.stage:
        return None
    names = " and ".join(sorted((here.name, there.name)))
    return f"{names} run at the same time, and {database.name} is one server for both"


def _add(shares: list[Share], share: Share) -> None:
    """Of the ways to install one cluster, only the largest counts."""
    rival = next((each for each in shares if each.name == share.name), None)
    if rival:
        shares.remove(rival)
        share = max(rival, share, key=lambda each: Load(each.fleet).own_demand(each.database).value)
        share = share._replace(assumed=f"what runs in {share.name} is {share.fleet.environment}")
    shares.append(share)


def _declared_traffic(workload: Workload) -> Hashable:
    """Equal where one declaration is meant. Each cluster has its own copy of an annotation."""
    classes = workload.traffic.classes
    keys = classes[0].peak_rps.origin.keys
    return workload.id, keys, *(each.peak_rps.value for each in classes)
