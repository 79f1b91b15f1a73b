"""Who can take how many connections, and the most that still fits."""
