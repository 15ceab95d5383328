"""Two hundred runs over sources that add, edit, reorder, drop and re-number entries, go down and come back."""

import random
import shutil
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import format_datetime

from tests.pages import listing, rss, story
from tests.world import DOWN

RUNS = 200
STYLES = ("guids", "links", "positions", "random guids", "one guid", "one link", "undated", "relative", "html")


@dataclass
class Post:
    number: int
    date: datetime
    edits: int = 0


@dataclass
class Publisher:
    style: str
    posts: list = field(default_factory=list)
    dropped: list = field(default_factory=list)
    served: dict = field(default_factory=dict)  # number: edits, as last read
    count: int = 0

    def change(self, rng, now):
        for _ in range(rng.choice([0, 0, 1, 1, 3]) if self.count else 5):
            self.count += 1
            self.posts.insert(0, Post(self.count, now))
        if rng.random() < 0.3:
            rng.choice(self.posts).edits += 1
        if rng.random() < 0.1:
            rng.shuffle(self.posts)
        while len(self.posts) > rng.randint(5, 9):
            self.dropped.append(self.posts.pop(rng.choice([-1, -1, 2])))
        if self.dropped and rng.random() < 0.05:
            self.posts.append(self.dropped.pop())

    def page(self, rng):
        if self.style == "html":
            return listing(*(post.number for post in self.posts))
        return rss(*(self._entry(post, position, rng) for position, post in enumerate(self.posts)))

    def _entry(self, post, position, rng):
        quirks = {
            "links": {"guid": None, "link": f"/{post.number}.html?utm_source={rng.random()}"},
            "positions": {"guid": position},
            "random guids": {"guid": rng.random()},
            "one guid": {"guid": "same"},
            "one link": {"link": "/"},
            "undated": {"pubDate": None},
            "relative": {"pubDate": "3 hours ago"},
        }
        usual = {"title": f"Story number {post.number}" + " again" * post.edits, "pubDate": format_datetime(post.date)}
        return story(post.number, **usual | quirks.get(self.style, {}))


def test_no_item_is_lost_doubled_or_redated(world):
    rng = random.Random(2026)
    publishers = {style.replace(" ", "-"): Publisher(style) for style in STYLES}
    for name in publishers:
        world.write(name, f"url: {world.web.url('/' + name)}\noutput: {{formats: json, max_items: 1000}}")
    first = {}
    for run in range(RUNS):
        for name, publisher in publishers.items():
            publisher.change(rng, world.now)
            world.web.pages[f"/{name}"] = DOWN if run and rng.random() < 0.1 else publisher.page(rng)
        if run in (70, 140):
            shutil.rmtree(world.paths.state)
        world.web.wants.clear()
        world.tick(hours=1)
        asked = {want.source.name for want in world.web.wants}
        for name, publisher in publishers.items():
            if name in asked and world.web.pages[f"/{name}"] is not DOWN:
                publisher.served |= {post.number: post.edits * (name != "html") for post in publisher.posts}
            items = world.items(name)
            found = sorted((int(item["title"].split()[2]), item["title"].count("again")) for item in items)
            assert found == sorted(publisher.served.items()), (run, name)
            assert len({item["id"] for item in items}) == len(items)
            for item in items:
                identity = item["id"], item["date_published"]
                assert first.setdefault((name, item["title"].split()[2]), identity) == identity, (run, name)
