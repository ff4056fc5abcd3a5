"""The lecture topics. Each works its numbers out from stored results, and says what they show.

Studies: members, statistics, choosing, series and bias_variance. Then projections, autoencoders and
kernels. The *_findings files and `drawing` turn numbers into text and pictures.
"""
