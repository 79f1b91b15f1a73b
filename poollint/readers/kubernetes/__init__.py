"""Workloads, their autoscalers, their containers and the routes that lead to them."""
