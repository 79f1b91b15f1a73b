"""The fleet, its arithmetic and its findings. Nothing here does I/O."""
