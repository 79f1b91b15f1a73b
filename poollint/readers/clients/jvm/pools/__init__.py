"""What the pool libraries and JDBC drivers make of their settings."""
