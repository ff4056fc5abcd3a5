"""Lessons that mark themselves.

lesson_file: what a lesson is. variants: one seat's numbers. facts and evidence: right values, from
the explorer or a stored run. marking and hints: an answer against them. seat_work: what a seat and
its teacher may do. classwork: reading and storing that. sheets, board, grades and printouts show
the outcome.
"""
