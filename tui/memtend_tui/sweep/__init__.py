"""The sweep's screens, and the checks behind the flags on the main screen."""
