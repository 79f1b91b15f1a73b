# Only what no other file says: traffic.
workloads:
  shop/checkout:
    peak_rps: 600
    hold_time: 20ms
  shop/reports:
    peak_rps: 60
    hold_time: 600ms
