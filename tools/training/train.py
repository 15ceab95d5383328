"""Retrain the extractor's weights, in place. The same corpus gives the same weights.

python -m tools.training.train CORPUS
"""

import argparse
import json
from pathlib import Path

import numpy as np

from feedscrape.article.auto import model
from feedscrape.article.metadata import ranking
from tools.training.content import lessons_from, train_content
from tools.training.metadata import questions_from, train_metadata
from tools.training.packs import read_corpus


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, help="the folder that holds articles/ and css-parsers.tar.xz")
    samples = read_corpus(parser.parse_args().corpus)

    # First, because the content model finds the headline by the title that these weights choose.
    weights = train_metadata(questions_from(samples))
    ranking.WEIGHTS.write_text(json.dumps(weights, ensure_ascii=False, indent=0, sort_keys=True) + "\n", "utf-8")
    np.savez_compressed(model.WEIGHTS, allow_pickle=False, **train_content(lessons_from(samples)).arrays())
    for path in (ranking.WEIGHTS, model.WEIGHTS):
        print(f"{path}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
