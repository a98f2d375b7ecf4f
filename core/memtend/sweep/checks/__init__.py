"""One module per check: `RULES`, and `check(survey)`, which yields findings."""
