"""What an application depends on, and at which versions."""

from __future__ import annotations

from dataclasses import dataclass

Version = tuple[int, ...]
