import pytest

from tests.readers.clients.jvm.apps import DRIVER, RESOURCES, URL, only_pool, pom, read
from tests.support.languages import figure

PERSISTENCE = f"""<persistence><persistence-unit name="shop"><properties>
  <property name="jakarta.persistence.jdbc.url" value="{URL}"/>
  <!-- <property name="hibernate.hikari.maximumPoolSize" value="1"/> -->
  <property name="hibernate.hikari.maximumPoolSize" value="25"/>
</properties></persistence-unit></persistence>"""
CONFIGURATION = f"""<hibernate-configuration><session-factory>
  <property name="connection.url">{URL}</property>
  <property name="hibernate.c3p0.max_size"> 30 </property>
</session-factory></hibernate-configuration>"""
PROPERTIES = f"hibernate.connection.url={URL}\r\nhibernate.connection.pool_size = 4\r\n"


@pytest.mark.parametrize(
    ("name", "text", "module", "library", "size"),
    [
        ("META-INF/persistence.xml", PERSISTENCE, "hikaricp", "HikariCP", "25~"),
        ("META-INF/persistence.xml", PERSISTENCE, "core", "Hibernate's built-in pool", "20~"),
        ("hibernate.cfg.xml", CONFIGURATION, "c3p0", "c3p0", "30~"),
        (
            "hibernate.cfg.xml",
            CONFIGURATION.replace("max_size", "maxPoolSize"),
            "c3p0",
            "c3p0",
            "30~",
        ),
        ("hibernate.cfg.xml", CONFIGURATION.replace("max_size", "timeout"), "c3p0", "c3p0", "15~"),
        ("hibernate.properties", PROPERTIES, "core", "Hibernate's built-in pool", "4~"),
    ],
)
def test_hibernate_s_own_pool(name, text, module, library, size):
    build = pom(f"org.hibernate.orm:hibernate-{module}:6.6.0", DRIVER, boot=None)
    pool = only_pool(read({"pom.xml": build, RESOURCES + name: text}))
    assert (pool.library, figure(pool.size), pool.address.host) == (library, size, "db")
