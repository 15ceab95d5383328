"""From each block's probability to a choice that reads well."""


from feedscrape.article.auto.outline import Flags, Floats
from feedscrape.article.auto.survey import Survey

KEEP = 0.5  # probability


def choose_blocks(survey: Survey, chances: Floats, template: Flags) -> Flags:
    return chances > min(KEEP, chances.max() / 2)
