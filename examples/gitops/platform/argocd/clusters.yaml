apiVersion: v1
kind: Secret
metadata:
  name: prod-eu
  namespace: argocd
  labels:
    argocd.argoproj.io/secret-type: cluster
    stage: prod
stringData:
  name: prod-eu
  server: https://prod-eu.k8s.example
---
apiVersion: v1
kind: Secret
metadata:
  name: prod-us
  namespace: argocd
  labels:
    argocd.argoproj.io/secret-type: cluster
    stage: prod
stringData:
  name: prod-us
  server: https://prod-us.k8s.example
---
apiVersion: v1
kind: Secret
metadata:
  name: staging
  namespace: argocd
  labels:
    argocd.argoproj.io/secret-type: cluster
    stage: staging
stringData:
  name: staging
  server: https://staging.k8s.example
