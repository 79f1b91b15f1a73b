apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: registry.example/larkspur/{{ .Release.Name }}:1.0.0
          env:
            - name: {{ .Values.database.variable }}
              valueFrom:
                secretKeyRef:
                  name: {{ .Release.Name }}-database
                  key: url
            {{- range $name, $value := .Values.env }}
            - name: {{ $name }}
              value: {{ $value | quote }}
            {{- end }}
