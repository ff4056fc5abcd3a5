"""`./run bench`, or `./run bench NAME` for one. docs/performance.md has the figures."""

import os

# One BLAS thread, for us and for every peer. Set before NumPy loads.
os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", OMP_NUM_THREADS="1")
