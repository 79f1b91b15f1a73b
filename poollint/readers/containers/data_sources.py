"""The data sources of any XML file: Tomcat's, WildFly's, Hibernate's, Spring's beans."""

import re
from collections.abc import Iterator
from dataclasses import replace

from poollint.model.origin import default_of
from poollint.model.text import Text
from poollint.parsing.spans import excerpt

# A Resource's URL may be a variable. Only a data source has the attribute.
_URL = re.compile(
    r"""(?<=["'>\[\s])(jdbc:(?:postgres|mysql|maria|sqlserver|oracle)[^"'<\]\s]*)"""
    r"""|<Resource\s(?=[^<>]*\.DataSource\b)[^<>]*?\s(?:url|jdbcUrl)=["'](\$[^"']*)"""
)
_SIZE = r"""(?i)\b(%s)(?:\s*=\s*["']|["']?>\s*|["']\s+value=["'])([^"'<\s]+)"""
_ANY_POOL = r"max(?:imum)?[-_]?(?:pool(?:[-_]?size)?|active|total)|(?:pool|c3p0).(?:max.?)?size"
# By a word of its factory: what sizes one of Tomcat's resources, and the default. DBCP 2 is last.
_RESOURCES = {
    "tomcat.jdbc": ("maxActive", "100"),
    "hikari": ("maximumPoolSize", "10"),
    "c3p0": ("maxPoolSize", "15"),
    "<Resource": ("maxTotal|maxActive", "8"),
}


def data_sources(text: Text) -> Iterator[Text]:
    """Each JDBC URL, with the size that is in its tag or else first after it."""
    xml = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda m: " " * len(m[0]), text.value)
    urls = list(_URL.finditer(xml))
    for number, url in enumerate(urls, 1):
        name = f"datasource.{number}" if urls[1:] else "datasource"
        yield excerpt(text, *url.span(1 if url[1] else 2), f"{name}.url")
        start, end = xml.rfind("<", 0, url.end()), xml.find(">", url.end())
        key, default = _ANY_POOL, ""
        if re.match(r"<Resource\s", tag := xml[start:end]):
            key, default = next(each for word, each in _RESOURCES.items() if word in tag)
        else:
            start = start if urls[1:] else 0
            end = urls[number].start() if urls[number:] else len(xml)
        if size := re.compile(_SIZE % key).search(xml, start, end):
            found = excerpt(text, *size.span(2), f"{name}.{size[1]}")
        elif default:
            found = Text(default, default_of("Tomcat"), f"{name}.{key.partition('|')[0]}")
        else:
            continue
        yield replace(found, assumed=found.assumed or f"{found.name} is what sizes its pool")
