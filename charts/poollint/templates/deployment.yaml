apiVersion: apps/v1
kind: Deployment
metadata: {{- include "poollint.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicaCount }}
  strategy:
    {{- if .Values.hostNetwork }}
    # A new pod cannot start while the old one has the node's port.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
    {{- else }}
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels: {{- include "poollint.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "poollint.labels" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      serviceAccountName: {{ include "poollint.name" . }}
      enableServiceLinks: false
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      {{- end }}
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: webhook
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - webhook
            - --config=/etc/poollint/config/poollint.yaml
            - --namespace={{ .Release.Namespace }}
            - --host={{ .Values.bindAddress }}
            - --port={{ include "poollint.port" . }}
            - --tls-cert=/etc/poollint/tls/tls.crt
            - --tls-key=/etc/poollint/tls/tls.key
            {{- with (.Values.clientCertificate).ca }}
            - --client-ca=/etc/poollint/config/client-ca-{{ sha256sum . | trunc 8 }}.crt
            {{- end }}
            {{- range (.Values.clientCertificate).names }}
            - {{ printf "--client-name=%s" . | quote }}
            {{- end }}
            - --ledger-owner={{ include "poollint.name" . }}
            - --mode={{ .Values.mode }}
            - --failure-policy={{ lower .Values.failurePolicy }}
            - --reservation-seconds={{ .Values.reservationSeconds }}
            - --audit-seconds={{ .Values.auditSeconds }}
            {{- range .Values.secretNamespaces }}
            - --secret-namespace={{ . }}
            {{- end }}
          ports:
            - {name: https, containerPort: {{ include "poollint.port" . }}}
          startupProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # The API server goes on calling until the Service has dropped this pod.
            preStop:
              sleep: {seconds: 5}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/poollint/config, readOnly: true}
            - {name: tls, mountPath: /etc/poollint/tls, readOnly: true}
      volumes:
        - name: config
          configMap:
            name: {{ include "poollint.name" . }}
        - name: tls
          secret:
            secretName: {{ include "poollint.tlsSecret" . }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "poollint.selector" . | nindent 14 }}
      {{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
