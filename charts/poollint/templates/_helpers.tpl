{{- define "poollint.name" -}}
{{- ternary .Release.Name (printf "%s-poollint" .Release.Name) (contains "poollint" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end }}

{{- define "poollint.host" -}}
{{ include "poollint.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "poollint.tlsSecret" -}}
{{ include "poollint.name" . }}-{{ ternary "issued" "tls" .Values.certificate.certManager.enabled }}
{{- end }}

{{/* 10250 is the kubelet's wherever a pod shares its node's address, as on EKS Fargate. */}}
{{- define "poollint.port" -}}
{{- $onGke := and (contains "-gke" .Capabilities.KubeVersion.Version) (not .Values.hostNetwork) -}}
{{- $port := .Values.containerPort | default (ternary 10250 9443 $onGke) | int -}}
{{- if and .Values.hostNetwork (eq $port 10250) -}}
{{- fail "with hostNetwork, containerPort cannot be 10250, which is the kubelet's" -}}
{{- end -}}
{{ $port }}
{{- end }}

{{- define "poollint.selector" -}}
app.kubernetes.io/name: poollint
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "poollint.labels" -}}
{{ include "poollint.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The metadata of an object that is named after the release and lives in its namespace. */}}
{{- define "poollint.metadata" -}}
name: {{ include "poollint.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "poollint.labels" . | nindent 2 }}
{{- end }}

{{- define "poollint.subjects" -}}
- kind: ServiceAccount
  name: {{ include "poollint.name" . }}
  namespace: {{ .Release.Namespace | quote }}
{{- end }}
