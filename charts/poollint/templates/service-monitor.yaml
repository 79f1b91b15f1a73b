{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "poollint.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ merge (dict) .Values.serviceMonitor.labels (include "poollint.labels" . | fromYaml) | toJson }}
spec:
  selector:
    matchLabels: {{- include "poollint.selector" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      interval: {{ .Values.serviceMonitor.interval }}
      tlsConfig:
        serverName: {{ include "poollint.host" . }}
        ca:
          secret:
            name: {{ include "poollint.tlsSecret" . }}
            key: ca.crt
{{- end }}
