{{- /* Pods of 0.1.0 make this the owner of their entries, which an upgrade must not delete. */}}
{{- if lookup "coordination.k8s.io/v1" "Lease" .Release.Namespace "poollint-ledger" }}
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: poollint-ledger
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "poollint.labels" . | nindent 4 }}
    poollint.io/ledger: anchor
{{- end }}
