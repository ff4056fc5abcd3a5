"""Running Redis, the API and the workers as one."""
