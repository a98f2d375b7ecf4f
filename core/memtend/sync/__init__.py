"""Taking a store elsewhere: git sync, export, import and adoption."""
