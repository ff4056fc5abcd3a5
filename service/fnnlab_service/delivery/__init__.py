"""Requests that we send: `outgoing` guards them, and `dispatcher` works through the outbox."""
