"""Training the weights that choose among candidates for the title, the authors and the date."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
from scipy import optimize, sparse  # type: ignore[import-untyped]

from feedscrape.article.metadata.authors import author_candidates
from feedscrape.article.metadata.datelines import date_candidates
from feedscrape.article.metadata.evidence import Evidence
from feedscrape.article.metadata.ranking import NOTHING, Candidate, Weights
from feedscrape.article.metadata.reading import choose_title, date_context
from feedscrape.article.metadata.titles import title_candidates
from feedscrape.article.wording import same_words, words
from feedscrape.items import Hints
from feedscrape.markup.parsing import parse_html
from tools.training.odds import FEWEST_SITES
from tools.training.packs import Sample

PACK_WEIGHTS = {"news": 2.0, "mixed": 0.7, "segments": 1.0, "css-parsers": 0.7}
_PENALTY = 1.5  # on the squares of the weights
_UNLABELLED = 0.12  # of a page: one with no author or date in its truth may only have gone unlabelled
_SCALE = 100  # weights are stored as whole hundredths


@dataclass
class Question:
    site: str
    weight: float
    options: list[set[str]]  # each candidate's traits
    right: list[bool]


def questions_from(samples: list[Sample]) -> dict[str, list[Question]]:
    """By field. Bylines and dates are placed against the headline, so titles are learned first."""
    samples = [sample for sample in samples if sample.pack in PACK_WEIGHTS]
    titles = [question for sample in samples if (question := title_question(sample))]
    title_weights = fit(titles)
    authors, dates = zip(*(byline_questions(sample, title_weights) for sample in samples), strict=True)
    return {"title": titles, "author": list(filter(None, authors)), "date": list(filter(None, dates))}


def train_metadata(questions: dict[str, list[Question]]) -> dict[str, Weights]:
    return {field: fit(asked) for field, asked in questions.items()}


def title_question(sample: Sample) -> Question | None:
    wanted = _truth(sample, "title")
    candidates, _ = title_candidates(Evidence(parse_html(sample.html), sample.html, sample.url))
    return _question(sample, candidates, lambda title: same_words(title, wanted), None) if wanted else None


def byline_questions(sample: Sample, title_weights: Weights) -> tuple[Question | None, Question | None]:
    evidence = Evidence(parse_html(sample.html), sample.html, sample.url)
    choose_title(evidence, title_weights)
    author, day = _truth(sample, "author"), _truth(sample, "date")
    dates = date_candidates(evidence, date_context(evidence.root, Hints()))
    return (
        _question(sample, author_candidates(evidence), lambda names: _same_names(names, author), not author),
        _question(sample, dates, lambda moment: _same_day(moment, day), not day),
    )


def fit(questions: list[Question]) -> Weights:
    """Maximize the probability, under a softmax over each page's candidates, of choosing a right one."""
    sites = defaultdict(set)
    for question in questions:
        for trait in set().union(*question.options):
            sites[trait].add(question.site)
    columns = {trait: n for n, trait in enumerate(sorted(t for t in sites if len(sites[t]) >= FEWEST_SITES))}
    options = [option for question in questions for option in question.options]
    cells = sorted((row, columns[trait]) for row, option in enumerate(options) for trait in option if trait in columns)
    table = sparse.csr_array((np.ones(len(cells)), tuple(np.array(cells).T)), (len(options), len(columns)))
    page = np.repeat(np.arange(len(questions)), [len(question.options) for question in questions])
    right = np.concatenate([question.right for question in questions])
    importance = np.array([question.weight for question in questions])

    def loss(weights: Any) -> tuple[float, Any]:
        strength = np.exp(table @ weights)
        of_all, of_right = np.bincount(page, strength), np.bincount(page, strength * right)
        slope = importance[page] * strength * (1 / of_all[page] - right / of_right[page])
        value = importance @ np.log(of_all / of_right) + _PENALTY * weights @ weights
        return value, table.T @ slope + 2 * _PENALTY * weights

    fitted = optimize.minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x
    return {trait: whole for trait, column in columns.items() if (whole := round(fitted[column] * _SCALE))}


def _question(
    sample: Sample, candidates: list[Candidate[Any]], is_right: Callable[[Any], bool], has_none: bool | None
) -> Question | None:
    """`has_none` is None for a field that always gets an answer."""
    options = [candidate.traits for candidate in candidates]
    right = [not has_none and is_right(candidate.value) for candidate in candidates]
    weight = PACK_WEIGHTS[sample.pack]
    if has_none is not None:
        options.append({NOTHING})
        weight *= 1 if any(right) else _UNLABELLED
        right.append(not any(right))
    return Question(sample.site, weight, options, right) if any(right) else None


def _truth(sample: Sample, field: str) -> str:
    truth = sample.truth.get("expected", sample.truth)
    return str(truth.get(field) or truth.get(f"{field}_published") or "")


def _same_names(found: str, wanted: str) -> bool:
    one, other = Counter(words(found)), Counter(words(wanted))
    return 2 * (one & other).total() >= 0.8 * (one.total() + other.total())


def _same_day(moment: datetime, wanted: str) -> bool:
    zones = [moment.tzinfo, UTC]
    if offset := re.search(r"[+-]\d\d:\d\d$", wanted[10:]):
        zones.append(datetime.strptime(offset[0], "%z").tzinfo)
    return any(moment.astimezone(zone).date().isoformat() == wanted[:10] for zone in zones)
