"""Amazon RDS, Aurora and RDS Proxy, as resources or as calls to terraform-aws-modules."""

import ast
import math
import re

from poollint.catalogue.poolers import RDS_PROXY, hosted
from poollint.evaluation.terraform.functions import (
    Value,
    elements,
    member,
    stand_in_host,
    text,
    word,
)
from poollint.evaluation.terraform.module import Block
from poollint.evaluation.terraform.roots import Stack, referent
from poollint.model.pooler import Pooler
from poollint.model.quantity import Quantity, known
from poollint.model.text import Text
from poollint.readers.containers.conventions import whole_number
from poollint.readers.databases.replicas import replicas
from poollint.readers.reading import Reading
from poollint.readers.servers.setting_text import named
from poollint.readers.terraform import managed
from poollint.readers.terraform.managed import Flags

_GIB = 2**30
_POSTGRES_LIMIT = "LEAST({DBInstanceClassMemory/9531392},5000)"
_MYSQL_LIMIT = "{DBInstanceClassMemory/12582880}"
_MARIADB_LIMIT = "LEAST({DBInstanceClassMemory/25165760},12000)"  # from 10.5
# DBInstanceClassMemory is not published. Real limits are at least this share of the advertised.
_USABLE_MEMORY = 0.8
_CLASS = re.compile(r"db\.(t|m|r|x2g)\w*\.(?:(micro|small|medium|large)|(\d{0,2})xlarge)")
# The inputs about parameters that are read, or that set none.
_PARAMETER_INPUTS = re.compile(
    r"parameters|(?:db|cluster)_parameter_group|db_(?:cluster_)?parameter_group_parameters"
    r"|create_\w+|(?:db_(?:cluster_)?)?parameter_group_name"
    r"|\w+_(?:family|description|use_name_prefix|skip_destroy|tags|instance_parameter_group_name)"
)
_GIB_WHEN_LARGE = {"t": 8, "m": 8, "r": 16, "x2g": 32}
_SHARE_OF_LARGE = {"micro": 1 / 8, "small": 1 / 4, "medium": 1 / 2, "large": 1}


def read_aws(stack: Stack) -> Reading:
    servers: dict[Block, Reading] = {}
    for block in stack.find("aws_db_instance", _module("rds")):
        servers[block] = _instance(stack, block)
    for block in stack.find("aws_rds_cluster", _module("rds-aurora")):
        servers[block] = _cluster(stack, block)
    reading = Reading()
    for each in servers.values():
        reading.add(each)
    for proxy in stack.find("aws_db_proxy", _module("rds-proxy")):
        groups = stack.referring("aws_db_proxy_default_target_group", "db_proxy_name", proxy)
        for target in stack.referring("aws_db_proxy_target", "db_proxy_name", proxy) or [proxy]:
            for key in ("db_instance_identifier", "db_cluster_identifier"):
                behind = referent(target, key, servers)
                if behind and servers[behind].databases:
                    servers[behind].databases[0].proxies.append(_proxy(proxy, groups))
    return reading


def _module(name: str) -> str:
    """Its source in the registry or in git, and not that of one of its parts."""
    return rf"terraform-aws-modules/(?:terraform-aws-)?{name}(?:/aws|\.git)?(?:\?|$)"


def _instance(stack: Stack, block: Block) -> Reading:
    source = referent(block, "replicate_source_db", stack.find("aws_db_instance"))
    engine = word(block, "engine") or word(source, "engine")
    if re.search("oracle|sqlserver|db2", engine):
        return Reading()
    flags = Flags()
    flags.add(block.get("parameters"))
    _add_group(flags, stack, block, "parameter_group_name", "aws_db_parameter_group")
    shapes = [f"{{}}.{rest}.rds.amazonaws.com" for rest in _not_starting("proxy-")]
    hosts = managed.patterns(text(block, "identifier"), shapes)
    limit = _limit(block, engine, flags, text(block, "instance_class"))
    return managed.server(block, engine, flags, limit, managed.reserved_by("RDS", 9), hosts)


def _cluster(stack: Stack, block: Block) -> Reading:
    engine, flags = word(block, "engine"), Flags()
    instances = stack.referring("aws_rds_cluster_instance", "cluster_identifier", block)
    members: list[Value] = [*instances, *elements(block.get("instances"))]
    flags.add(block.get("db_cluster_parameter_group_parameters"))
    flags.add(member(block.get("cluster_parameter_group"), "parameters"))
    groups = ("db_cluster_parameter_group_name", "aws_rds_cluster_parameter_group")
    _add_group(flags, stack, block, *groups)
    flags.add(block.get("db_parameter_group_parameters"))
    flags.add(member(block.get("db_parameter_group"), "parameters"))
    key = "db_parameter_group_name"
    if members and isinstance(members[0], Block):
        _add_group(flags, stack, members[0], key, "aws_db_parameter_group")
    elif any(text(each, key) for each in members):
        flags.unseen = f"the parameter groups of the instances of {block.address} are not read"
    if len({word(each, key) for each in members}) > 1:
        flags.unseen = f"the instances of {block.address} have different parameter groups"
    own_keys = ("instance_class", "cluster_instance_class", "db_cluster_instance_class")
    sizes = [text(each, "instance_class") for each in members] + [text(block, k) for k in own_keys]
    size = next(filter(None, sizes), None)
    if size and size.value == "db.serverless" and "mysql" not in engine:
        limit = _serverless(block, size)
    else:
        limit = _limit(block, engine, flags, size)
    name = text(block, "cluster_identifier") or text(block, "name")
    shapes = [f"{{}}.cluster-{rest}.rds.amazonaws.com" for rest in _not_starting("ro-")]
    reserved = managed.reserved_by("Aurora", 5)
    reading = managed.server(block, engine, flags, limit, reserved, managed.patterns(name, shapes))
    writer = reading.databases[0]
    readers = managed.patterns(name, ["{}.cluster-ro-*.rds.amazonaws.com"])
    readers.append(f"reader.{stand_in_host(block)}")
    if len(members) > 1:
        replica = replicas(writer, f"{writer.name}.reader", known(len(members) - 1))
        replica.host_patterns = readers
        reading.databases.append(replica)
    else:
        writer.host_patterns += readers
    return reading


def _add_group(flags: Flags, stack: Stack, block: Block, key: str, type: str) -> None:
    name = text(block, key)
    if group := referent(block, key, stack.find(type)):
        flags.add(group.get("parameter"))
    elif name and not name.value.startswith("default.") and not block.get("parameters"):
        flags.unseen = f"the parameter group of {block.address} is not in sight"


def _limit(block: Block, engine: str, flags: Flags, size: Text | None) -> Quantity:
    """The default limit, or the one that a formula in the flags gives in its place."""
    formula = _POSTGRES_LIMIT if "postgres" in engine else _MYSQL_LIMIT
    formula = formula if "postgres" in engine or engine in ("mysql", "mariadb") else ""
    if engine == "mariadb" and not re.match(r"10\.[0-4](?!\d)", word(block, "engine_version")):
        formula = _MARIADB_LIMIT
    for name in block.syntax.attributes():
        if "parameter" in name and not _PARAMETER_INPUTS.fullmatch(name):
            flags.unseen = f"{name} of {block.address} is not read"
    for name, value in list(flags.written.items()):
        if "{" in value.value or "(" in value.value:
            del flags.written[name]
            formula = value.value if name == "max_connections" else formula
    match = _CLASS.fullmatch(size.value) if size else None
    if size is None or match is None:
        return managed.no_estimate(block, size)
    family, small, multiple = match.groups()
    share = _SHARE_OF_LARGE[small] if small else 2 * int(multiple or 1)
    memory = _GIB_WHEN_LARGE[family] * share * _GIB
    if engine == "aurora-mysql" and not formula and memory > _GIB:
        # Its table of defaults adds 45 each time that memory doubles, and 1000 from 16 GiB.
        doublings = math.ceil(math.log2(memory / _GIB))
        return managed.estimate(max(45 * doublings, 1000 * (doublings - 3)), size)
    try:
        tree = ast.parse(formula[:200].replace("{", "(").replace("}", ")").strip(), mode="eval")
        limit = int(_formula(tree.body, memory * _USABLE_MEMORY))
    except (SyntaxError, ValueError, TypeError, ArithmeticError):
        return managed.no_estimate(block, size)
    return managed.estimate(limit, size)


def _formula(node: ast.expr, memory: float) -> float:
    match node:
        case ast.Constant(int(number) | float(number)):
            return number
        case ast.Name("DBInstanceClassMemory"):
            return memory
        case ast.BinOp(left, ast.Mult(), right):
            return _formula(left, memory) * _formula(right, memory)
        case ast.BinOp(left, ast.Div(), right):
            return _formula(left, memory) / _formula(right, memory)
        case ast.Call(ast.Name(name), arguments):
            values = [_formula(each, memory) for each in arguments]
            if name.upper() in ("LEAST", "GREATEST", "SUM"):
                return {"L": min(values), "G": max(values), "S": sum(values)}[name.upper()[0]]
            if name == "log":
                return math.log2(*values)
    raise ValueError("not a formula that RDS takes")


def _serverless(block: Block, size: Text) -> Quantity:
    scaling = block.get("serverlessv2_scaling_configuration")
    scaling = member(scaling, "0") or scaling
    most = text(scaling, "max_capacity")
    if most is None or not re.fullmatch(r"[0-9]{1,4}(?:\.[0-9]+)?", most.value):
        return managed.no_estimate(block, most or size)
    ceiling = 2000 if word(scaling, "min_capacity") in ("0", "0.5") else 5000
    # The line through the documented limits: 189 at 1 unit, 823 at 4, 1669 at 8, 3360 at 16.
    limit = min(round(211.4 * float(most.value) - 22.4), ceiling)
    return managed.estimate(limit, most.with_value(f"{most.value} capacity units"))


def _proxy(block: Block, groups: list[Block]) -> Pooler:
    pool = member(groups[0].get("connection_pool_config"), "0") if groups else block
    proxy = hosted(RDS_PROXY, block.address, block.origin)
    proxy.host_patterns = managed.patterns(text(block, "name"), ["{}.proxy-*.rds.amazonaws.com"])
    proxy.share = _whole(pool, "max_connections_percent") or proxy.share
    if idle := _whole(block, "idle_client_timeout", 1000):
        proxy.settings.numbers["idle_client_timeout"] = idle
    if sql := text(pool, "init_query"):
        proxy.settings.words["init_query"] = sql
    return proxy


def _whole(value: Value, key: str, unit: int = 1) -> Quantity | None:
    found = text(value, key)
    return whole_number(named(found, key), unit, literal=False) if found else None


def _not_starting(prefix: str) -> list[str]:
    """Globs that together match whatever does not start with `prefix`."""
    return [f"{prefix[:length]}[!{letter}]*" for length, letter in enumerate(prefix)]
