"""GoReleaser copies a program that it has built into an image."""

import pytest

from tests.support.containers import container_of, launched

RELEASE = """\
project_name: till
builds:
  - {id: one, dir: first}
  - {id: two, dir: second}
dockers:
  - ids: [one]
    dockerfile: release.Dockerfile
    image_templates: ["ghcr.io/{{ .Env.OWNER }}/{{ .ProjectName }}:{{ .Tag }}-amd64"]
dockers_v2:
  - ids: [two]
    dockerfile: release.Dockerfile
    images: [acme/courier]
kos:
  - {build: two, bare: true, repositories: [acme/porter]}
"""
FILES = {".goreleaser.yaml": RELEASE, "release.Dockerfile": "FROM scratch\nCOPY program /\n"}
for home in ("first", "second"):
    FILES |= {f"{home}/go.mod": f"module {home}", f"{home}/main.go": "package main\nfunc main() {}"}


@pytest.mark.parametrize(
    ("image", "root"), [("till", "first"), ("courier", "second"), ("porter", "second")]
)
def test_an_image_is_linked_to_the_module_of_its_build(image, root):
    application = launched(container_of(f"acme/{image}:1"), FILES).application
    assert (application.root, application.language) == (root, "go")


def test_a_file_that_does_not_parse_is_named(lint):
    result = lint(FILES | {".goreleaser.yaml": RELEASE.replace("\n  - ", "\n\t- ")})
    (found,) = (each for each in result["findings"] if each["rule"] == "input-not-checked")
    assert found["severity"] == "warning"
    assert found["message"].startswith(".goreleaser.yaml was not checked")
