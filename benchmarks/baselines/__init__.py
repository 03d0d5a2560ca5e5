"""The scripts that a researcher would write. They share no code with the product."""
