"""The mathematics of a feedforward network, one idea a file.

Signals have the shape (units, rows): one column for each data row. Several networks can be trained
at once as a stack, and every array then has one more axis in front: (runs, units, rows).

Classroom networks are so small that allocating an array takes as long as computing it. So each
object here makes its arrays once, and every step writes into them with `out=`.
"""
