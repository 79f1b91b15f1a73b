"""Text formats that several readers meet, each parsed in one place."""
