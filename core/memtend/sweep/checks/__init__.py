"""One module per check. Every module here is found and run, in the order of their names.

Each defines `RULES`, and `check(survey)`, which yields their findings. With `AFTER_WRITE = True` it
is quick and certain enough to run after each of the agent's writes. With `PROPOSES = True` its
findings are suggestions and not faults, so only a sweep shows them.
"""
