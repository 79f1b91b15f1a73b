"""For a workload in which no pool was found: whether one may be out of sight."""

import re
from contextlib import suppress

from poollint.catalogue.images import is_stock, never_connects
from poollint.model.account import Status
from poollint.model.finding import InputError
from poollint.model.text import Gap, Missing
from poollint.parsing.regex import lazy_regex
from poollint.readers.containers.applications.projects import LANGUAGES
from poollint.readers.containers.container import Application, Container
from poollint.sources.objects import Json, dig, items, mapping
from poollint.sources.tree import join

# Each chooses settings that are in the image, or on a server.
_CHOOSERS = (
    "SPRING_PROFILES_ACTIVE",
    "SPRING_CONFIG_IMPORT",
    "SPRING_CLOUD_CONFIG_URI",
    "QUARKUS_PROFILE",
    "MICRONAUT_ENVIRONMENTS",
    "DJANGO_SETTINGS_MODULE",
    "RAILS_ENV",
    "ASPNETCORE_ENVIRONMENT",
)
# Nearly every application that these start has a database.
_FRAMEWORKS = lazy_regex(r"\b(?:rails s|sidekiq\b|puma\b|manage\.py|artisan\b)")
_CREDENTIALS = lazy_regex(r"(?i)tls|ssl|cert|\bca\b|ssh|key|token|jw[kt]|trust|docker|gcp|aws")
_DRIVER = lazy_regex(rb"(?i)\bpgx?\b|lib/pq|postg|psycopg|asyncpg|sql|maria|jdbc|jpa|orm\b|prisma")


def standing(containers: list[Container], pod: Json, metadata: Json) -> tuple[Status, str]:
    programs = [each for each in containers if each.application or not never_connects(each.image)]
    if not programs:
        return Status.NOT_A_CLIENT, "its image opens no database connection"
    if all(map(_only_sleeps, programs)):
        return Status.NOT_A_CLIENT, "it only sleeps"
    programs = [p for p in programs if not (p.application and p.application.once(_has_no_driver))]
    if not programs:
        return Status.NOT_A_CLIENT, "its source depends on no database driver"
    if why := next(filter(None, map(_out_of_sight, programs)), "") or _injected(pod, metadata):
        return Status.POSSIBLE, why
    return Status.NOT_A_CLIENT, "nothing in its variables, arguments or files names a database"


def _only_sleeps(container: Container) -> bool:
    line = " ".join(word.value for word in container.written_command)
    return container.runs_only_utilities and bool(re.search(r"\bsleep |tail -f /dev/null", line))


def _out_of_sight(container: Container) -> str:
    if container.env.unseen:
        return container.env.unseen[0].reason
    if container.unread and not container.runs_only_utilities:
        return Gap(container.unread[0].message, Missing.TEMPLATE).reason
    if container.application or is_stock(container.image):
        return ""
    for path, gap in container.unseen_mounts.items():
        if not _CREDENTIALS.search(f"{path} {gap.name.partition('/')[2]}"):
            return gap.reason
    if runs := _FRAMEWORKS.search(container.last_command.line):
        return f"it runs {runs[0].split()[0]}, whose settings are in its image"
    chosen = next((name for name in _CHOOSERS if name in container.env.variables), "")
    return chosen and f"{chosen} chooses settings that are not in sight"


def _injected(pod: Json, metadata: Json) -> str:
    if mapping(metadata, "annotations").get("vault.hashicorp.com/agent-inject") == "true":
        return "Vault gives it settings as it starts"
    drivers = (dig(volume, "csi", "driver") for _, volume in items(pod, "volumes"))
    if "secrets-store.csi.k8s.io" in drivers:
        return "a secret store gives it settings as it starts"
    return ""


def _has_no_driver(application: Application) -> bool:
    """False too where there is no build file to tell by."""
    tree, language = application.tree, LANGUAGES.get(application.language)
    with suppress(InputError):
        names = tree.entries(application.root) if language else ()
        files = [name for name in names if language and re.fullmatch(language.build_file, name)]
        texts = (tree.read_bytes(join(application.root, name)) for name in files)
        return bool(files) and not any(map(_DRIVER.search, texts))
    return False
