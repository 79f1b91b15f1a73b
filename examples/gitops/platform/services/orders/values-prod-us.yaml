maxReplicas: 8
