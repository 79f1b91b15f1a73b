name: OpenFGA
images: [openfga/openfga]
files: [/etc/openfga/config.yaml]
unread: [OPENFGA_DATASTORE_SECONDARY_URI]
address:
  url: [--datastore-uri, OPENFGA_DATASTORE_URI, "file:datastore.uri"]
  engine: [--datastore-engine, OPENFGA_DATASTORE_ENGINE, "file:datastore.engine", =memory]
size:
  read:
    - --datastore-max-open-conns
    - OPENFGA_DATASTORE_MAX_OPEN_CONNS
    - OPENFGA_DATASTORE_MAXOPENCONNS
    - file:datastore.maxOpenConns
  default: 30
evidence: ["openfga/openfga 1.18: pkg/server/config/config.go, cmd/run/flags.go", "chart: openfga/helm-charts"]
