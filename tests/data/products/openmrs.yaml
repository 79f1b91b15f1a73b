- {image: openmrs/openmrs-core, env: {OMRS_DB_HOSTNAME: my}, pools: [my/openmrs 50~]}
- image: openmrs/openmrs-reference-application-3-backend
  env: {OMRS_DB_HOSTNAME: my, OMRS_DB_URL: "jdbc:mariadb://other:3306/emr"}
  pools: [other/emr 50~]
