"""Training and cross-validation of the automatic extractor."""
