"""Fitting a model, and recording how it does. Knows nothing of Redis, HTTP or classes.

`loop.py` trains a network; `compiler.py`, `lanes.py` and `arithmetic.py` make it fast. The
`Recorder` drives a `Trainer` or a `PlainFitter`, and its `History` keeps what is stored.
"""
