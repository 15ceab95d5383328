"""The files in the output folder."""
