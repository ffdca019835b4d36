"""Client and commands for the fleet API."""
