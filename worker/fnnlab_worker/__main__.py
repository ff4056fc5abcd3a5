"""`python -m fnnlab_worker`, which is what `fnnlab worker` starts."""

import os

# One process a core, so one BLAS thread each. This must be set before NumPy loads.
os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")

from fnnlab_shared.startup import plain_errors
from fnnlab_worker.process import main

with plain_errors():
    main()
