from poollint.model.origin import NOWHERE
from poollint.sources.fields import Fields
from poollint.sources.objects import KubeObject

FIELDS = Fields(
    understood={"spec": "sources", "spec.sources": "path values"}, harmless={"spec": "project"}
)


def doubt(**spec):
    return FIELDS.doubt(KubeObject(("x.io", "App"), "ops", "shop", {"spec": spec}, NOWHERE))


def test_known_and_empty_fields_cast_no_doubt():
    assert doubt(project="a", sources=[{"path": "b", "values": {"any": 1}}], plugin={}) == ""


def test_any_other_field_is_named_once_even_inside_a_list():
    assert doubt(sources=[{"plugin": "a"}, {"plugin": "b"}], shards=0) == (
        "App ops/shop is the same without spec.shards, spec.sources.plugin, which is not read"
    )
