"""Transcript readers. A module named for a client holds its `READER`: see `transcript.Reader`.

None of the formats is documented or stable.
"""
