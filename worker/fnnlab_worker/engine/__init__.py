"""Training, measuring and recording. Knows nothing of Redis, HTTP or classes.

A `Trainer` or a `Solver` moves the weights of a stack of runs, and its `Meter` measures them. The
`Recorder` notes each epoch in a `Logbook`, from which each run's `History` takes what is stored.
"""
