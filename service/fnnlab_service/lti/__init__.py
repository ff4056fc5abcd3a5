"""LTI 1.3 Advantage.

routes: what a browser is sent to. claims: a launch, verified. arrival: its class and seat.
activities: its assignment. picker: deep linking. registration: an LMS adding us. What we send to
a platform, and the keys of both sides, are in `delivery`.
"""
