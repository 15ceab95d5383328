"""Score the extractor on sites that it was not trained on, beside other extractors.

python -m tools.training.cross_validate CORPUS [--peer trafilatura]

Sites are dealt into folds. For each fold, all the weights are trained on the other folds, and `extract_article` is
run with them on this one. The shipped weights are left as they are.
"""

import argparse
import gc
import logging
import sys
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

from feedscrape.article.auto import model
from feedscrape.article.metadata import ranking
from tools.training.content import lessons_from, train_content
from tools.training.metadata import questions_from, train_metadata
from tools.training.packs import Sample, fold_of, read_corpus

FOLDS = 5
SCORED_PACKS = ("mixed", "news", "segments", "media")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, help="the folder that holds articles/ and css-parsers.tar.xz")
    parser.add_argument("--scorer", type=Path, help="the folder of score_articles.py; default: CORPUS/../tools")
    parser.add_argument("--peer", action="append", default=[], help="another extractor that the scorer knows")
    parser.add_argument("--worst", type=int, default=0, help="list the N worst pages of each pack")
    arguments = parser.parse_args()
    sys.path.append(str(arguments.scorer or arguments.corpus.resolve().parent / "tools"))
    scorer = import_module("score_articles")
    logging.disable(logging.CRITICAL)

    results, cpu_ms, crashes = run_folds(read_corpus(arguments.corpus), scorer, ["feedscrape", *arguments.peer])
    for (pack, extractor), scored in results.items():
        figures, each = scorer.score(scored)
        shown = "  ".join(f"{name} {value:.3f}" for name, value in figures.items())
        cost = f"{cpu_ms[pack, extractor] / len(scored):6.1f} ms  {crashes[pack, extractor]} crashes"
        print(f"{pack:9}{len(scored):5} {extractor:12}{cost}  {shown}")
        for own, page in each[: arguments.worst]:
            print(f"    {own:.2f} {page}")


def run_folds(samples: list[Sample], scorer: Any, extractors: list[str]) -> tuple[dict[Any, Any], ...]:
    """By pack and extractor: each page with its result, the CPU time in all, and the number of crashes."""
    questions, lessons = questions_from(samples), lessons_from(samples)
    results: dict[Any, list[Any]] = defaultdict(list)
    cpu_ms: dict[Any, float] = defaultdict(float)
    crashes: dict[Any, int] = defaultdict(int)
    for held in range(FOLDS):
        unseen = {sample.site for sample in samples if fold_of(sample.site, FOLDS, "outer") == held}
        weights = train_metadata({f: [q for q in asked if q.site not in unseen] for f, asked in questions.items()})
        trained = train_content([lesson for lesson in lessons if lesson.site not in unseen])
        gc.freeze()  # so that no extractor is charged for collecting the training data
        with patch.object(ranking, "shipped", weights.copy), patch.object(model, "shipped", lambda m=trained: m):
            for pack in SCORED_PACKS:
                batch = [sample for sample in samples if sample.pack == pack and sample.site in unseen]
                for extractor in extractors if batch else ():
                    found, ms_each, crashed = scorer.run(scorer.EXTRACTORS[extractor], batch)
                    results[pack, extractor] += zip(batch, found, strict=True)
                    cpu_ms[pack, extractor] += ms_each * len(batch)
                    crashes[pack, extractor] += crashed
        print(f"fold {held + 1} of {FOLDS} done", file=sys.stderr)
    return results, cpu_ms, crashes


if __name__ == "__main__":
    main()
