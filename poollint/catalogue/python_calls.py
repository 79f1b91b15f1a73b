"""Python's libraries whose calls are known to be safe. A call into any other casts doubt."""

import sys


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# They raise nothing that a program catches.
LOGGING = _names("logging structlog loguru warnings traceback pythonjsonlogger json_logging")

# They change no argument, and never reach a database.
BYSTANDERS = LOGGING | _names("""
    abc argparse ast asyncio atexit base64 binascii calendar collections contextvars copy csv
    dataclasses datetime decimal enum fnmatch fractions glob gzip hashlib hmac html http inspect io
    ipaddress itertools json locale math mimetypes os pathlib pickle platform pprint queue re
    secrets shlex shutil signal socket ssl statistics string struct subprocess sys tempfile textwrap
    time tomllib types typing typing_extensions urllib uuid weakref zlib zoneinfo
    prometheus_client prometheus_fastapi_instrumentator prometheus_flask_exporter starlette_exporter
    opentelemetry sentry_sdk statsd datadog ddtrace newrelic elasticapm logfire rollbar bugsnag
    requests httpx aiohttp urllib3 certifi grpc boto3 botocore redis kafka confluent_kafka pika
    elasticsearch pymongo stripe openai anthropic slack_sdk
    yaml toml tomli orjson ujson jinja2 markupsafe dateutil pytz arrow pendulum yarl rich
    jwt jose passlib bcrypt cryptography itsdangerous numpy
""")

# They change no argument, though they may use a database, or call what they are given.
FRAMEWORKS = _names("""
    django rest_framework corsheaders configurations fastapi starlette litestar slowapi strawberry
    flask quart werkzeug sanic falcon tornado pyramid uvicorn gunicorn hypercorn waitress whitenoise
    flask_sqlalchemy flask_migrate flask_cors flask_login flask_jwt_extended flask_caching
    flask_limiter flask_mail flask_wtf flask_restful flask_restx flask_smorest flask_marshmallow
    flask_bcrypt flask_babel flask_compress flask_talisman flask_socketio flask_session
    sqlalchemy sqlmodel alembic psycopg psycopg2 psycopg_pool psycogreen asyncpg databases peewee
    pydantic pydantic_settings marshmallow attr attrs environ environs decouple dotenv click typer
    dependency_injector celery kombu dramatiq rq arq tenacity backoff anyio uvloop asgiref rows
""")

# They run what they are given beside the server's own threads, and change no argument themselves.
THREADING = _names(
    "threading _thread concurrent multiprocessing apscheduler schedule gevent eventlet"
)

# What starts so only describes a column or a field, unless it has a model or is given something.
DECLARING = (
    *("sqlalchemy.", "django.db.models.", "django.forms.", "django.utils.translation."),
    *("django.contrib.gis.db.models.", "django.contrib.postgres.", "django.core.validators."),
    *("rest_framework.serializers.", "marshmallow."),
)

SAFE_FUNCTIONS = _names("""
    functools.wraps functools.update_wrapper functools.total_ordering functools.singledispatch
    contextlib.nullcontext contextlib.ExitStack contextlib.AsyncExitStack importlib.metadata
    random.random random.randint random.uniform random.choice random.seed operator.itemgetter
    builtins.repr builtins.format builtins.id builtins.hash builtins.callable builtins.divmod
    builtins.pow builtins.chr builtins.ord builtins.bytes builtins.map builtins.filter
""")

SAFE_METHODS = _names("""
    index count issubset issuperset isdisjoint union intersection difference __contains__
    sections options has_section has_option getlist
""")
CHANGING_METHODS = _names("""
    update pop popitem clear setdefault append extend insert remove add discard sort reverse
    __setitem__ __delitem__ __setattr__
""")

KEEP_ARGUMENTS = BYSTANDERS | FRAMEWORKS | THREADING
WITHOUT_QUERIES = BYSTANDERS | THREADING | sys.stdlib_module_names
# The standard library sets a variable only through os.environ.
KEEP_ENVIRONMENT = KEEP_ARGUMENTS | sys.stdlib_module_names
