"""Small manifests. Each builder returns a dict; `manifest` writes them out as YAML."""

import io

from ruamel.yaml import YAML


def _text(representer, value):
    style = "|" if "\n" in value else None
    return representer.represent_scalar("tag:yaml.org,2002:str", value, style)


def manifest(*objects):
    yaml, out = YAML(typ="safe"), io.StringIO()
    yaml.default_flow_style, yaml.width = False, 4096
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda _: True
    yaml.representer.add_representer(str, _text)
    yaml.dump_all(objects, out)
    return out.getvalue()


def resource(api_version, kind, name, namespace="shop", annotations=None, **body):
    metadata = {"name": name, "namespace": namespace}
    if annotations:
        metadata["annotations"] = annotations
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **body}


def template(name, env=None, pod=None, **container):
    container = {"name": name, "image": f"example/{name}:1", **container}
    if env:
        container["env"] = [
            {
                "name": key,
                **({"valueFrom": value} if isinstance(value, dict) else {"value": str(value)}),
            }
            for key, value in env.items()
        ]
    return {
        "metadata": {"labels": {"app": name}},
        "spec": {"containers": [container], **(pod or {})},
    }


def deployment(
    name, env=None, replicas=1, surge=None, namespace="shop", annotations=None, **container
):
    """`surge` None leaves Kubernetes' default; 0 gives Recreate. `pod` adds to the pod's spec."""
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}}
    if surge is not None:
        rolling = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": surge}}
        spec["strategy"] = rolling if surge else {"type": "Recreate"}
    spec["template"] = template(name, env, **container)
    return resource("apps/v1", "Deployment", name, namespace, annotations, spec=spec)


def hikari(size=10, host="db-rw", database="shop", user="app", **settings):
    """Spring's variables. Further settings are named as in the variable: CONNECTIONTIMEOUT=500."""
    settings = {"MAXIMUMPOOLSIZE": size, **settings}
    return {
        "SPRING_DATASOURCE_URL": f"jdbc:postgresql://{host}/{database}",
        "SPRING_DATASOURCE_USERNAME": user,
        **{f"SPRING_DATASOURCE_HIKARI_{k}": v for k, v in settings.items() if v is not None},
    }


def hpa(name, maximum, minimum=1, namespace="shop", kind="Deployment", api_version="apps/v1"):
    target = {"apiVersion": api_version, "kind": kind, "name": name}
    spec = {"scaleTargetRef": target, "minReplicas": minimum, "maxReplicas": maximum}
    return resource("autoscaling/v2", "HorizontalPodAutoscaler", name, namespace, spec=spec)


def service(name, port=5432, namespace="shop", app=None, **spec):
    spec = {"selector": {"app": app or name}, "ports": [{"port": port}], **spec}
    return resource("v1", "Service", name, namespace, spec=spec)


def config_map(name, data, namespace="shop"):
    return resource("v1", "ConfigMap", name, namespace, data=data)


def secret(name, data, namespace="shop"):
    return resource("v1", "Secret", name, namespace, stringData=data)


def cluster(max_connections=100, name="db", namespace="shop", **parameters):
    """A CloudNativePG server, reached at db-rw."""
    parameters = {"max_connections": str(max_connections), **parameters}
    spec = {"instances": 1, "postgresql": {"parameters": parameters}}
    return resource("postgresql.cnpg.io/v1", "Cluster", name, namespace, spec=spec)


def pgbouncer(settings="", databases="* = host=db-rw", version="1.25.2", name="pgbouncer", **scale):
    """The three objects of a PgBouncer with a mounted ini file, reached at pgbouncer:6432."""
    ini = f"[databases]\n{databases}\n\n[pgbouncer]\n{settings}\n"
    pods = deployment(
        name,
        **({"surge": 0} | scale),
        image=f"example/pgbouncer:{version}",
        command=["pgbouncer", "/etc/pgbouncer/pgbouncer.ini"],
        volumeMounts=[{"name": "config", "mountPath": "/etc/pgbouncer"}],
        pod={"volumes": [{"name": "config", "configMap": {"name": name}}]},
    )
    return config_map(name, {"pgbouncer.ini": ini}), pods, service(name, 6432)
