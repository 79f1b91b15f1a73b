workloads:
  default/order:
    request_budget: 2s
