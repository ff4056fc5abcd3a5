"""The mathematics of a feedforward network, one idea a file. Begin with network.py.

A signal is a matrix with a line for each unit and a column for each data row, so `axis=0` runs
over the units. The formulas are plain NumPy. The API calls them as they are, and the worker
compiles the very same functions.
"""
