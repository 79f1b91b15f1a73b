"""What Maven and Gradle say that an application depends on."""
