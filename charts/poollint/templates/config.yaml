apiVersion: v1
kind: ConfigMap
metadata: {{- include "poollint.metadata" . | nindent 2 }}
data:
  poollint.yaml: | {{- toYaml .Values.config | nindent 4 }}
