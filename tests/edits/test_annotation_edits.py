import pytest

from poollint.edits.annotations import with_annotations
from poollint.model.finding import InputError
from poollint.model.origin import Document, Origin

FIRST = Origin(Document("a.yaml"))
NEW = {"p/size": "5"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "# é\nmetadata:\n    name: a  # why\n    labels:\n        b: c\nspec: 1",
            '# é\nmetadata:\n    name: a  # why\n    annotations:\n        p/size: "5"\n'
            "    labels:\n        b: c\nspec: 1",
        ),
        (
            "metadata:\n  annotations:\n    a: |\n      b\n",
            'metadata:\n  annotations:\n    p/size: "5"\n    a: |\n      b\n',
        ),
        (
            "\ufeffmetadata:\r\n  annotations:\r\n    a: b\r\n",
            '\ufeffmetadata:\r\n  annotations:\r\n    a: b\r\n    p/size: "5"\r\n',
        ),
        ("metadata:\n  annotations: # c\n", 'metadata:\n  annotations: # c\n    p/size: "5"\n'),
        ("metadata:\n  annotations: ~", 'metadata:\n  annotations:\n    p/size: "5"'),
        ("metadata:\n  annotations: {}\n", 'metadata:\n  annotations: {"p/size": "5"}\n'),
        (
            "metadata:\n  annotations:\n    p/size: '9' # c\n",
            'metadata:\n  annotations:\n    p/size: "5" # c\n',
        ),
        ("metadata: {annotations: {p/size: '5'}}", "metadata: {annotations: {p/size: '5'}}"),
        (
            '{"metadata": {\n  "name": "a"\n}}',
            '{"metadata": {\n  "annotations": {"p/size": "5"},\n  "name": "a"\n}}',
        ),
    ],
)
def test_only_the_annotation_changes(before, after):
    assert with_annotations(before.encode(), FIRST, NEW).decode() == after
    assert with_annotations(after.encode(), FIRST, NEW).decode() == after


def test_the_right_item_of_the_right_document():
    before = "metadata: {name: a}\n---\nitems:\n- metadata: {name: b}\n- metadata:\n    name: c\n"
    edited = with_annotations(before.encode(), Origin(Document("a.yaml", 1), ("items", 1)), NEW)
    assert edited.decode() == before + '    annotations:\n      p/size: "5"\n'


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"metadata: &m\n  name: a\nspec:\n  metadata: *m\n", "anchor"),
        (b"metadata:\n  annotations: [a]\n", "not a mapping"),
        ("metadata:\n  name: a\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_unsafe_edit_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        with_annotations(data, FIRST, NEW)
