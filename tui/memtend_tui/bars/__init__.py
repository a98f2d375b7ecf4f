"""The single lines above and below the panes."""
