import pytest

from poollint.readers.clients.jvm.project import Project
from poollint.readers.containers.container import Application
from tests.readers.clients.jvm.apps import (
    DRIVER,
    JPA,
    RESOURCES,
    H,
    coordinates,
    pom,
    read,
    size,
    tree_of,
)

CATALOGUE = """
[versions]
boot = "3.1.4"
[libraries]
pg-driver = { module = "org.postgresql:postgresql", version = "42.7.7" }
boot-jpa = { group = "org.springframework.boot", name = "spring-boot-starter-data-jpa" }
[bundles]
data = ["pg-driver", "boot-jpa"]
[plugins]
spring-boot = { id = "org.springframework.boot", version.ref = "boot" }
"""


def project(files, root=""):
    return Project(Application(tree_of(files), root, "jvm"))


def managing(name):
    listed = f"<dependencies><dependency>{coordinates(name)}</dependency></dependencies>"
    return f"<dependencyManagement>{listed}</dependencyManagement>"


def test_maven_parents_properties_boms_and_sibling_modules():
    bom = managing("org.springframework.boot:spring-boot-dependencies:${boot.version}:import")
    files = {
        "pom.xml": pom(
            boot=None,
            own="com.acme:root",
            extra=f"<properties><boot.version>2.7.18</boot.version></properties>{bom}",
        ),
        "web/pom.xml": pom("${project.groupId}:data", parent="com.acme:root", own=":web"),
        "data/pom.xml": pom(JPA, f"{DRIVER}:42.7.7", parent="com.acme:root", own=":data"),
        f"data/{RESOURCES}application.properties": f"{H}.maximum-pool-size=4",
    }
    found = project(files, "web")
    assert (found.build.boot, found.versions[:2], found.build.closed) == (
        (2, 7, 18),
        ((4, 0), (42, 7, 7)),
        True,
    )
    assert size(read(files, root="web")) == 4


def test_what_is_excluded_from_a_sibling_module_is_not_inherited():
    exclusion = f"<exclusions><exclusion>{coordinates(JPA)}</exclusion></exclusions>"
    web = pom("com.acme:data", own="com.acme:web").replace(
        "</dependency>", exclusion + "</dependency>"
    )
    files = {"web/pom.xml": web, "data/pom.xml": pom(JPA, DRIVER, own="com.acme:data")}
    assert set(project(files, "web").build.dependencies) == {"com.acme:data", DRIVER}


def test_a_property_overrides_the_version_that_the_parent_manages():
    text = pom(
        JPA,
        boot="3.2.0",
        extra="<properties><hikaricp.version>6.3.3</hikaricp.version></properties>",
    )
    assert project({"pom.xml": text}).versions.hikari == (6, 3, 3)


def test_a_version_that_cannot_be_resolved_is_not_taken_for_the_managed_one():
    assert project({"pom.xml": pom(f"{DRIVER}:${{pg.version}}")}).versions.pgjdbc is None


def test_a_broken_pom_is_reported_with_its_line():
    (problem,) = project({"pom.xml": "<project>\n<a></project>"}).problems
    assert (problem.trouble.value, problem.origin.span.line) == ("input-not-checked", 2)


GROOVY = f"""
plugins {{ id 'org.springframework.boot' version '3.1.4' }}
dependencies {{
  implementation '{JPA}'
  runtimeOnly group: 'org.postgresql', name: 'postgresql', version: '42.7.7'
}}"""
KOTLIN = f"""
plugins {{ id("org.springframework.boot") version "3.1.4" }}
val pg = "42.7.7"
dependencies {{
  implementation("{JPA}")
  runtimeOnly("{DRIVER}:$pg")
}}"""
BUILDSCRIPT = f"""
buildscript {{
  dependencies {{ classpath "org.springframework.boot:spring-boot-gradle-plugin:${{boot}}" }}
}}
apply plugin: 'io.spring.dependency-management'
ext['postgresql.version'] = '42.7.7'
dependencies {{ implementation '{JPA}' }}"""
ALIASES = """
plugins { alias(libs.plugins.spring.boot) }
dependencies { implementation(libs.bundles.data) }"""


@pytest.mark.parametrize(
    "files",
    [
        {"build.gradle": GROOVY},
        {"build.gradle.kts": KOTLIN},
        {"gradle.properties": "boot=3.1.4", "build.gradle": BUILDSCRIPT},
        {"gradle/libs.versions.toml": CATALOGUE, "build.gradle.kts": ALIASES},
    ],
    ids=["groovy", "kotlin", "properties", "catalogue"],
)
def test_gradle(files):
    found = project(files)
    assert (found.build.boot, found.versions.pgjdbc) == ((3, 1, 4), (42, 7, 7))
    assert JPA in found.build.dependencies


def test_gradle_projects_share_only_what_is_meant_for_them():
    files = {
        "settings.gradle": "include 'web', 'data'",
        "build.gradle": """plugins { id 'org.springframework.boot' version '3.5.0' apply false }
            subprojects { dependencies { implementation 'a:shared' } }
            dependencies { implementation 'a:root' }""",
        "web/build.gradle": """plugins { id 'acme.service' }
            dependencies {
              implementation project(':data')
              testImplementation 'a:test'
              // implementation 'a:comment'
            }""",
        "data/build.gradle": "dependencies { api 'a:data' }",
        "buildSrc/acme.service.gradle": "dependencies { implementation 'a:convention' }",
    }
    build = project(files, "web").build
    assert (build.boot, set(build.dependencies)) == (
        (3, 5, 0),
        {"a:shared", "a:data", "a:convention"},
    )


def test_a_gradle_configuration_may_be_named_in_quotes():
    script = 'dependencies {\n add("implementation", "a:added")\n "runtimeOnly"("a:called")\n}'
    assert set(project({"build.gradle.kts": script}).build.dependencies) == {"a:added", "a:called"}


def test_interfaces_with_no_driver_and_no_url_open_no_pool():
    build = pom("org.springframework.data:spring-data-jpa", "com.acme:unseen:1")
    assert read({"pom.xml": build}) is None
