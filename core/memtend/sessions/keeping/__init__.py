"""How the archive holds transcripts: its format, and the ways in and out."""
