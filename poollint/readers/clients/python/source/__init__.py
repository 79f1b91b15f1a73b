"""An application's modules and their syntax trees."""
