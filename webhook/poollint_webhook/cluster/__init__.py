"""This replica's view of the cluster, and the ledger that all replicas share."""
