"""YAML files to typed, validated sources."""
