"""The user's own agent checks entries against each other and against the project.

`queue` says which entries are due, `question` puts them into words, `answer` checks what comes
back, and `run` does all three. What is proposed waits in `inbox.edits`, and
`history.decisions.confirmed()` has the date of each confirmation. `week` has the questions about
sessions and for advice.
"""
