import pytest

from poollint.model.finding import InputError
from poollint.model.origin import in_file
from poollint.model.text import Text
from poollint.parsing.yaml import load_exactly
from poollint.parsing.yaml_nodes import compose, node_origin

FLOW = 'a: 1\n---\nb: {image: app:1, ports: [80:80], size: 7, name: "N", up: yes}\n---\nc: 3\n'


def test_a_colon_in_a_flow_value_is_read_as_kubectl_reads_it():
    flow = {"image": "app:1", "ports": ["80:80"], "size": 7, "name": "N", "up": True}
    assert load_exactly(FLOW.encode(), "a.yaml") == [{"a": 1}, {"b": flow}, {"c": 3}]


def test_such_a_value_has_its_place():
    text = Text(FLOW, in_file("a.yaml"))
    image = compose(text)[1].value[0][1].value[0][1]
    assert node_origin(text, image).span == (3, 12, 5)


def test_a_fault_after_it_is_still_a_fault():
    with pytest.raises(InputError, match="bad YAML") as refused:
        load_exactly(f"{FLOW}d: e: f\n".encode(), "a.yaml")
    assert (refused.value.is_fault, refused.value.origin.span.line) == (True, 6)
