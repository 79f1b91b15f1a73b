"""Which units are deployed together, and what each such environment is called."""
