"""What is published: an item's layers merged, overridden and filtered."""
