{{- $host := .Values.database.pooled | ternary "pgbouncer:6432" .Values.database.host }}
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: {{ .Release.Name }}-database
spec:
  secretStoreRef:
    kind: ClusterSecretStore
    name: vault
  target:
    template:
      data:
        url: {{ .Values.database.scheme }}://{{ $host }}/shop?user=shop&password={{ "{{ .password }}" }}
  data:
    - secretKey: password
      remoteRef:
        key: shop/database
