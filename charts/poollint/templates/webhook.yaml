{{- $name := include "poollint.name" . }}
{{- $certManager := .Values.certificate.certManager.enabled }}
{{- $tls := dict }}
{{- if not $certManager }}
{{- /* The Secret and the caBundle share this file so that both get the same authority. */}}
{{- $tls = (lookup "v1" "Secret" .Release.Namespace (include "poollint.tlsSecret" .)).data }}
{{- if not $tls }}
{{- $host := include "poollint.host" . }}
{{- $days := int .Values.certificate.selfSignedDays }}
{{- $ca := genCA (printf "%s-ca" $name) $days }}
{{- $pair := genSignedCert $name nil (list $host) $days $ca }}
{{- $tls = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "poollint.tlsSecret" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "poollint.labels" . | nindent 4 }}
type: kubernetes.io/tls
data: {{- toYaml $tls | nindent 2 }}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels: {{- include "poollint.labels" . | nindent 4 }}
  {{- if $certManager }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}
  {{- end }}
webhooks:
  - name: validate.poollint.io
    admissionReviewVersions: [v1]
    sideEffects: NoneOnDryRun
    matchPolicy: Equivalent
    failurePolicy: {{ .Values.failurePolicy }}
    timeoutSeconds: {{ .Values.timeoutSeconds }}
    clientConfig:
      service:
        name: {{ $name }}
        namespace: {{ .Release.Namespace | quote }}
        port: {{ .Values.service.port }}
        path: /validate
      {{- with get $tls "ca.crt" }}
      caBundle: {{ . }}
      {{- end }}
    # An objectSelector would see no labels on a Scale, and so let every kubectl scale through.
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ concat (list "kube-system" .Release.Namespace) .Values.excludedNamespaces | uniq | toJson }}
    rules:
      {{- range (.Files.Get "kinds.yaml" | fromYaml).judged }}
      - {{ merge (dict "operations" (list "CREATE" "UPDATE") "scope" "Namespaced") . | toJson }}
      {{- end }}
      - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE], scope: Namespaced}
    # These never reach the webhook, so they work even when it is down and set to Fail.
    matchConditions:
      - name: no-secret-but-a-release-record
        # Helm writes one before any object, and marks it if the release fails.
        expression: >-
          request.kind.group != '' || request.kind.kind != 'Secret'
          || (object.?type.orValue('') == 'helm.sh/release.v1'
          && object.metadata.?labels[?'owner'].orValue('') == 'helm'
          && object.metadata.?labels[?'status'].orValue('').startsWith(
          request.operation == 'CREATE' ? 'pending-' : 'failed'))
      - name: not-a-controllers-replica-set
        expression: >-
          request.kind.kind != 'ReplicaSet'
          || !object.metadata.?ownerReferences.orValue([]).exists(o, o.?controller.orValue(false))
      - name: not-a-scale-down
        # A Scale leaves out a count of zero.
        expression: >-
          request.kind.kind != 'Scale'
          || object.?spec.?replicas.orValue(0) > oldObject.?spec.?replicas.orValue(0)
      - name: not-only-fewer-replicas
        expression: >-
          !(request.operation == 'UPDATE' && request.kind.group == 'apps'
          && request.kind.kind in ['Deployment', 'StatefulSet']
          && object.spec.replicas < oldObject.spec.replicas
          && object.spec.template == oldObject.spec.template
          && object.spec.?strategy == oldObject.spec.?strategy
          && object.metadata.?annotations[?'poollint.io/override-until']
          == oldObject.metadata.?annotations[?'poollint.io/override-until'])
      - name: not-the-autoscaler
        # Its maximum was judged when that was written.
        expression: >-
          request.userInfo.username != 'system:serviceaccount:kube-system:horizontal-pod-autoscaler'
