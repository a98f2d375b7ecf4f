"""Finding archived sessions, through an index that can be thrown away."""
