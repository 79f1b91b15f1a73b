workloads:
  default/orders:
    peak_rps: 300
    hold_time: 20ms
    traffic:
      reports: {peak_rps: 0.02, hold_time: 35s}
