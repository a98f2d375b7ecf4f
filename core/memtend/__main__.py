"""`python -m memtend`."""

from memtend.cli import main

if __name__ == "__main__":
    main()
