workloads:
  default/orders:
    request_budget: 2s
