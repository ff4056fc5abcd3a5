"""Writing lessons.

drafts: beginning one, and saving it as a lesson. numbers: what a question can ask about. trial:
checking by rehearsal. correction: mending an assignment. bundle: the one file that is passed on.
"""
