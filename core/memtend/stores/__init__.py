"""All the stores of one machine: finding them, and working across them."""
