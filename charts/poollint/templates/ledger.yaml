# Owns the ledger's entries, so that Kubernetes deletes them with the release.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: poollint-ledger
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "poollint.labels" . | nindent 4 }}
    poollint.io/ledger: anchor
