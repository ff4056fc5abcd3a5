"""From a request to a plan: every setting filled in, checked against the data, and costed."""
