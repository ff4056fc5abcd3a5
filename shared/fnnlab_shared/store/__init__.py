"""What the service and the workers both do in Redis. docs/architecture.md lists the main keys.

Whatever changes more than one key is a Lua script, which Redis runs and writes to disk as a whole.
"""
