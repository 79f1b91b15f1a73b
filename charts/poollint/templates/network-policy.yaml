{{- if (.Values.networkPolicy).enabled }}
{{- if not .Values.networkPolicy.from }}
{{- fail "networkPolicy.from must name the control plane's addresses" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "poollint.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "poollint.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from: {{ toJson .Values.networkPolicy.from }}
      ports:
        - {port: {{ include "poollint.port" . }}, protocol: TCP}
{{- end }}
