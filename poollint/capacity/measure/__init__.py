"""poollint measure: traffic, pool sizes and connections, from Prometheus."""
