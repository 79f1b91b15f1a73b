maxReplicas: 16
