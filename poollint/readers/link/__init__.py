"""Join readings into a fleet, by following each pool's host to whatever answers it."""

from poollint.readers.link.linker import link
from poollint.readers.link.points import meeting_points

__all__ = ["link", "meeting_points"]
