# No image is published. Build webhook/Dockerfile, push it, and name it here.
image:
  repository: poollint
  tag: ""  # the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

# enforce denies; warn admits with a warning; audit admits and only records.
mode: enforce
# Ignore admits a change that cannot be judged. Fail refuses it.
failurePolicy: Ignore
timeoutSeconds: 10

# The contents of poollint.yaml. Running replicas reload it.
config: {}

# Never blocked, as kube-system and the release's own namespace are. Their workloads still count.
excludedNamespaces: []
# Where the webhook may read Secrets, to find database hosts.
secretNamespaces: []

# How long capacity stays held for an admitted write that is never stored.
reservationSeconds: 120
auditSeconds: 30

certificate:
  # Without cert-manager, Helm makes a certificate once and keeps it across upgrades.
  selfSignedDays: 3650
  certManager:
    enabled: false
    issuerRef: {}  # a self-signed authority of the release's own

replicaCount: 2
bindAddress: 0.0.0.0  # "::" in an IPv6 cluster
# Private GKE control planes reach nodes only on 443 and 10250.
containerPort: 10250
service:
  port: 443

podDisruptionBudget:
  enabled: true
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

resources:
  requests: {cpu: 200m, memory: 256Mi}
  limits: {memory: 512Mi}
priorityClassName: ""
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
