- image: apache/gravitino:1.3.0
  files: {/tmp/conf/gravitino.conf: "gravitino.entity.store.relational.jdbcUrl = jdbc:mysql://my:3306/gravitino\n"}
  pools: [my/gravitino 100~]
- {image: apache/gravitino, files: {/tmp/conf/gravitino.conf: "gravitino.entity.store.relational.jdbcUrl = jdbc:h2\n"}, pools: []}
