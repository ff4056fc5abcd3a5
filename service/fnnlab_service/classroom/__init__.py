"""Lessons that mark themselves.

lesson_file: what a lesson is. variants: one seat's numbers. facts: right values, from the explorer
or a stored run. marking: an answer against them. classwork, board and papers show the outcome.
"""
