{{- if .Values.certificate.certManager.enabled }}
{{- $name := include "poollint.name" . }}
{{- $issuer := .Values.certificate.certManager.issuerRef }}
{{- if not $issuer }}
{{- $issuer = dict "name" $name }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-root
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "poollint.labels" . | nindent 4 }}
spec:
  selfSigned: {}
---
# A long-lived authority, so that renewing the serving certificate leaves the caBundle alone.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "poollint.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: {{ $name }}-ca
  secretName: {{ $name }}-ca
  duration: {{ mul .Values.certificate.selfSignedDays 24 }}h
  issuerRef: {name: {{ $name }}-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {{- include "poollint.metadata" . | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-ca}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- include "poollint.metadata" . | nindent 2 }}
spec:
  secretName: {{ include "poollint.tlsSecret" . }}
  dnsNames: [{{ include "poollint.host" . }}]
  issuerRef: {{ toJson $issuer }}
{{- end }}
