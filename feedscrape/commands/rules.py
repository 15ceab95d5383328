import argparse
from datetime import UTC, datetime

from scrapy.exceptions import UsageError

from feedscrape.cli import base
from feedscrape.reporting.terminal import say, warn


class Command(base.Base):
    """Clone or fast-forward the community's site rules."""

    usage = "update"
    arguments = (1, 1)
    requires_crawler_process = False

    def perform(self, args: list[str], opts: argparse.Namespace) -> int:
        from feedscrape.article.rules.community import refresh

        if args != ["update"]:
            raise UsageError("expected update")
        project = self.project
        folder = project.community_rules
        if problem := refresh(folder, project.rules_repo, project.rules_refresh_hours, datetime.now(UTC), force=True):
            warn(str(problem))
            return 1
        say(f"{project.shown(folder)} is up to date, with {sum(1 for _ in folder.glob('*.txt'))} rule files.")
        return 0
