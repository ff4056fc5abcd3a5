"""LTI 1.3 Advantage.

routes: what a browser is sent to. claims: a launch, verified. arrival: its class, seat and
assignment. picker: deep linking. registration: an LMS adding us. services: scores and rosters.
signing: our keys. key_sets: theirs.
"""
