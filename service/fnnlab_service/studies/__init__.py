"""The lecture topics. Each works its numbers out from stored results, and says what they show.

Studies: members, statistics, choosing, series and bias_variance. Then projections, autoencoders and
kernels. `settings` names what can be set, and `examples` has the ready-made requests.
The *_findings files and `drawing` turn numbers into text and pictures.
"""
