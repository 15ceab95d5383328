"""What happens to a due item: full text, storing and filters."""
