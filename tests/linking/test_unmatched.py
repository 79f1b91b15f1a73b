"""A declaration that nothing uses warns only where it looks misspelt."""

import pytest

from tests.support.manifests import deployment, hikari, manifest

RDS = ".c9akciq32.eu-west-1.rds.amazonaws.com"
SEALED = hikari(5) | {"SPRING_DATASOURCE_URL": {"secretKeyRef": {"name": "ledger", "key": "url"}}}
SHOP = manifest(
    deployment("orders", hikari(5, f"orders{RDS}")), deployment("books", SEALED), deployment("site")
)


@pytest.mark.parametrize(
    ("config", "meant"),
    [
        ("workloads: {shop/site: {request_budget: 2s}}", None),
        ("workloads: {shop/billing: {request_budget: 2s}}", None),
        ("workloads: {shop/oredrs: {request_budget: 2s}}", "shop/orders"),
        ("workloads: {default/orders: {request_budget: 2s}}", "shop/orders"),
        (f"databases: {{main: {{hosts: [users{RDS}], max_connections: 90}}}}", None),
        (f"databases: {{main: {{hosts: [order{RDS}], max_connections: 90}}}}", f"orders{RDS}"),
        ("databases: {main: {secrets: [shop/archive], max_connections: 90}}", None),
        ("databases: {main: {secrets: [shop/leger], max_connections: 90}}", "shop/ledger"),
    ],
)
def test_an_unused_declaration_is_info_unless_it_nearly_matches(lint, config, meant):
    finding = lint({"all.yaml": SHOP, "poollint.yaml": config}).finding("declaration-stale")
    (remedy,) = finding["remedies"]
    if meant:
        assert (finding["severity"], remedy) == ("warning", f"did you mean {meant}?")
    else:
        assert finding["severity"] == "info" and "remove" not in remedy
