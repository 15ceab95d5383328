"""Choosing among candidates by the learned weights of their traits."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

WEIGHTS = Path(__file__).with_name("weights.json")
NOTHING = "nothing"  # the trait of giving no answer

Value = TypeVar("Value")
Weights = dict[str, int]  # whole numbers, so that a sum is the same in any order


@dataclass(slots=True)
class Candidate(Generic[Value]):
    value: Value
    traits: set[str] = field(default_factory=set)


@cache
def shipped() -> dict[str, Weights]:
    """By field."""
    weights: dict[str, Weights] = json.loads(WEIGHTS.read_bytes())
    return weights


def best(candidates: Sequence[Candidate[Value]], weights: Weights) -> Value | None:
    """The first of the highest scoring, unless giving no answer scores higher."""
    scores = [sum(filter(None, map(weights.get, candidate.traits))) for candidate in candidates]
    if not scores or max(scores) < weights.get(NOTHING, -float("inf")):
        return None
    return candidates[scores.index(max(scores))].value


def band(name: str, value: float, edges: Sequence[float]) -> str:
    """A trait that says between which two edges a measure lies."""
    return f"{name}:{bisect_right(edges, value)}"
