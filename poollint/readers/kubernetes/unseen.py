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
from poollint.readers.containers.conventions import names_a_database
from poollint.readers.context import Kind
from poollint.sources.objects import Json, Objects, dig, items, mapping, string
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
PROVIDER_CLASS = Kind(
    "secrets-store.csi.x-k8s.io",
    "v1",
    "SecretProviderClass",
    "secretproviderclasses",
    in_cluster=False,
)
_SETTINGS = lazy_regex(
    r"(?i)conf|settings|dsn|conn\w*.?str|\benv\b|\.(?:ya?ml|json|properties|toml)"
)
_DRIVER = lazy_regex(rb"(?i)\bpgx?\b|lib/pq|postg|psycopg|asyncpg|sql|maria|jdbc|jpa|orm\b|prisma")


def standing(
    containers: list[Container], pod: Json, metadata: Json, namespace: str, objects: Objects
) -> tuple[Status, str]:
    programs = [each for each in containers if each.application or not never_connects(each.image)]
    if not programs:
        return Status.NOT_A_CLIENT, "its image opens no database connection"
    if all(map(_only_sleeps, programs)):
        return Status.NOT_A_CLIENT, "it only sleeps"
    programs = [p for p in programs if not (p.application and p.application.once(_has_no_driver))]
    if not programs:
        return Status.NOT_A_CLIENT, "its source depends on no database driver"
    why = next(filter(None, map(_out_of_sight, programs)), "")
    if why := why or _injected(pod, metadata, namespace, objects):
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


def _injected(pod: Json, metadata: Json, namespace: str, objects: Objects) -> str:
    if mapping(metadata, "annotations").get("vault.hashicorp.com/agent-inject") == "true":
        return "Vault gives it settings as it starts"
    for _, volume in items(pod, "volumes"):
        if dig(volume, "csi", "driver") == "secrets-store.csi.k8s.io":
            name = string(volume, "csi", "volumeAttributes", "secretProviderClass")
            provider = objects.get(PROVIDER_CLASS.type, namespace, name)
            if not (provider and _only_fills_other_secrets(mapping(provider.body, "spec"))):
                return "a secret store gives it settings as it starts"
    return ""


def _only_fills_other_secrets(spec: Json) -> bool:
    """Such a volume is mounted so that a Secret is made, whose keys the variables then name."""
    names = re.findall(r"[\w.-]+", repr(spec).replace("\\n", " "))
    return bool(spec.get("secretObjects")) and not any(
        names_a_database(name) or _SETTINGS.search(name) for name in names
    )


def _has_no_driver(application: Application) -> bool:
    """False too where there is no build file to tell by."""
    tree, language = application.tree, LANGUAGES.get(application.language)
    with suppress(InputError):
        names = tree.entries(application.root) if language else ()
        files = [name for name in names if language and re.fullmatch(language.build_file, name)]
        texts = (tree.read_bytes(join(application.root, name)) for name in files)
        return bool(files) and not any(map(_DRIVER.search, texts))
    return False
