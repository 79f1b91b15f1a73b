"""From the arguments that a pool is made with to the model's Pool."""
