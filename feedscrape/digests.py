"""Short, stable hashes. Stored ids and keys depend on them, so the method never changes."""

from hashlib import sha256


def digest(*parts: str | bytes | None) -> str:
    joined = b"\0".join(part.encode("utf-8", "replace") if isinstance(part, str) else part or b"" for part in parts)
    return sha256(joined).hexdigest()[:20]
