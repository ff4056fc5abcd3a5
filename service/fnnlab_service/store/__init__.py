"""The parts of the store that only the service touches."""
