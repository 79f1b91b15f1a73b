name: OpenMRS
images: [openmrs/openmrs-core, openmrs/openmrs-reference-application-3-backend]
address:
  url: [OMRS_CONFIG_CONNECTION_URL, OMRS_DB_URL]
  engine: [OMRS_CONFIG_DATABASE, OMRS_DB, =mysql]
  host: [OMRS_CONFIG_CONNECTION_SERVER, OMRS_DB_HOSTNAME]
  port: [OMRS_CONFIG_CONNECTION_PORT, OMRS_DB_PORT]
  database: [OMRS_CONFIG_CONNECTION_DATABASE, OMRS_DB_NAME, =openmrs]
  user: [OMRS_CONFIG_CONNECTION_USERNAME, OMRS_DB_USERNAME, =openmrs]
size: {default: 50, assumed: "OpenMRS's runtime properties leave hibernate.c3p0.max_size"}
evidence:
  - "openmrs/openmrs-core 2.8: hibernate.default.properties, startup-init.sh"
  - "openmrs/openmrs-distro-referenceapplication: its Dockerfile builds on openmrs-core"
