"""Requests that we send: `outgoing` guards them, and `courier` works through the outbox."""
