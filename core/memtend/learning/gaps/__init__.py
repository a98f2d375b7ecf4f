"""Where memory fell short in a week."""
