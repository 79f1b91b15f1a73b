apiVersion: v1
kind: Service
metadata: {{- include "poollint.metadata" . | nindent 2 }}
spec:
  selector: {{- include "poollint.selector" . | nindent 4 }}
  ports:
    - {name: https, port: {{ .Values.service.port }}, targetPort: https}
