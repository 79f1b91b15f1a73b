apiVersion: v1
kind: ConfigMap
metadata: {{- include "poollint.metadata" . | nindent 2 }}
data:
  poollint.yaml: | {{- toYaml .Values.config | nindent 4 }}
  {{- with (.Values.clientCertificate).ca }}
  # Named by its contents, so that a new authority restarts the pods.
  client-ca-{{ sha256sum . | trunc 8 }}.crt: {{ quote . }}
  {{- end }}
