"""Which products' files may bear on a container, told from the files' names alone.

A file is named for a word of its product's images or variables; + joins several.
"""

import os
import re
from functools import lru_cache
from itertools import groupby

FILES = sorted(os.listdir(os.path.join(os.path.dirname(__file__), "products")))
_BY_WORD = {word: name for name in FILES for word in name.removesuffix(".yaml").split("+")}
_SHORT = 6
# Trying every word on every image would take a twentieth of the time that reading does.
_BY_START = {start: [*own] for start, own in groupby(sorted(_BY_WORD), lambda w: tuple(w[:3]))}
# Of the entries that have `variables`. Any other word would only match by chance: hive in ARCHIVE.
IN_VARIABLES = (
    "airflow",
    "hasura",
    "kc_db",
    "keycloak",
    "patroni",
    "server_worker_amount",
    "hive_metastore_access",
)
# How a product's variables start, where they do not spell its name.
_INITIALS = {
    "alpine_database": "dependencytrack",
    "atl_jdbc": "atlassian",
    "database__connection": "ghost",
    "db__p__": "dspace",
    "db_postgresdb": "n8n",
    "gf_database": "grafana",
    "gotrue": "supabase",
    "mb_db": "metabase",
    "mm_sqlsettings": "mattermost",
    "omrs": "openmrs",
    "penpot": "penpotapp",
    "pgrst": "postgrest",
    "sonar_jdbc": "sonarqube",
}


def _words_in(name: str) -> list[str]:
    starts = _BY_START.keys() & zip(name, name[1:], name[2:], strict=False)
    return [word for start in starts for word in _BY_START[start] if word in name]


def files_named_in(images: str, *variables: str) -> list[str]:
    names = " ".join(variables).lower()
    words = _words_in(images.lower()) + [word for word in IN_VARIABLES if word in names]
    return words and sorted({_BY_WORD[word] for word in words})


@lru_cache(4096)
def files_signed_by(name: str) -> list[str]:
    """Those whose product a variable or a path is named for."""
    name = name.lower()
    return files_named_in(
        next((w for start, w in _INITIALS.items() if name.startswith(start)), name)
    )


def names_product(chart: str) -> bool:
    """A short name counts only as a whole word: hive is in archive, and kine in kinesis."""
    whole = re.split(r"[^a-z0-9]", chart := chart.lower())
    return any(len(word) >= _SHORT or word in whole for word in _words_in(chart))
