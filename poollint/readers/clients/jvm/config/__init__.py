"""A JVM application's settings, from all the places that it takes them from."""
