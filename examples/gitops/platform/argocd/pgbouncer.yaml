apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: pgbouncer
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - clusters:
        selector:
          matchExpressions:
            - {key: stage, operator: Exists}
  template:
    metadata:
      name: "pgbouncer-{{ .name }}"
    spec:
      project: default
      sources:
        - repoURL: https://charts.example
          chart: pgbouncer
          targetRevision: 2.x
          helm:
            releaseName: pgbouncer
            valueFiles:
              - $platform/pgbouncer/{{ .metadata.labels.stage }}.yaml
        - repoURL: https://git.example/larkspur/platform
          ref: platform
      destination:
        name: "{{ .name }}"
        namespace: shop
