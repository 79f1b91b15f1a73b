"""Join readings into a fleet, by following each pool's host to whatever answers it."""

from poollint.linking.linker import link
from poollint.linking.points import meeting_points

__all__ = ["link", "meeting_points"]
