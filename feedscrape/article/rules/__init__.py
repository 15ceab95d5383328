"""Site rules: three dialects compiled into one model, and the engine that applies it."""
