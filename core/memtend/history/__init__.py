"""Every version of every file, and the operations that made them."""
