apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: services
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - git:
              repoURL: https://git.example/larkspur/platform
              revision: HEAD
              directories:
                - path: services/*
          - clusters:
              selector:
                matchExpressions:
                  - {key: stage, operator: Exists}
  template:
    metadata:
      name: "{{ .path.basename }}-{{ .name }}"
    spec:
      project: default
      source:
        repoURL: https://git.example/larkspur/platform
        path: charts/service
        helm:
          releaseName: "{{ .path.basename }}"
          ignoreMissingValueFiles: true
          valueFiles:
            - /stages/{{ .metadata.labels.stage }}.yaml
            - /{{ .path.path }}/values.yaml
            - /{{ .path.path }}/values-{{ .name }}.yaml
      destination:
        name: "{{ .name }}"
        namespace: shop
