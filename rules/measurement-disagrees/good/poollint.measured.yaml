version: 1
environments:
  default:
    from: "2026-12-21T00:00:00Z"
    to: "2026-12-28T00:00:00Z"
    workloads:
      default/orders: {pool_size: 10}
