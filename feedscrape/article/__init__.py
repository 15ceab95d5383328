"""A page to an article: site rules, element filters, the model, metadata and media."""
