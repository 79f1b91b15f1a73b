"""The questions that follow a finding: how much room, what if, and what is happening now."""
