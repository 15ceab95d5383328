from datetime import timedelta

import pytest

from feedscrape.config.loader import Broken, Catalog
from feedscrape.config.secrets import public_address, redact, repeated_in

URL = "url: https://harbour.example/feed\n"


def load(project, text, **environment):
    project.write("news", text)
    return Catalog(project.records, environment).load_all()["news"]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (URL + "fultext: true", 2, "did you mean `fulltext`?"),
        (URL + "max_items: 5", 2, "belongs under `output`"),
        (URL + "records:\n  start: li\n  fulltext: true", 4, "belongs at the top level"),
        (URL + "name: Harbour", 2, "`title` names its feed"),
        (URL + "filters:\n  keep:\n    - {title: '/[/'}", 4, "not a regular expression"),
        (URL + "filters:\n  drop:\n    - {titel: ferry}", 4, "did you mean `title`?"),
        (URL + "filters:\n  drop:\n    - {}", 4, "needs a key"),
        (URL + "records:\n  start: #posts", 3, '"#posts"'),
        (URL + "records:\n  start: div #posts", 3, '"div #posts"'),
        (URL + "records:\n  start:", 3, "empty"),
        (URL + "records:\n  fields:\n    title: 'h2[['", 4, "records.fields.title"),
        (URL + "fulltext:\n  exclude:\n    - {xpath: '//div['}", 4, "xpath"),
        (URL + "fulltext:\n  exclude:\n    - {clas: promo}", 4, "did you mean `class`?"),
        (URL + "fulltext:\n  browser: chrome", 3, "did you mean `chromium`?"),
        (URL + "fulltext: maybe", 2, "true or false"),
        (URL + "every: 30", 2, "a number and a unit"),
        (URL + "timezone: Europe/Londn", 2, "did you mean `Europe/London`?"),
        (URL + "date_format: %d/%m/%Y", 2, "put quotes around"),
        (URL + "output:\n\tclean: true", 3, "not tabs"),
        (URL + 'title: "Harbour\nevery: 1h', 2, "Close the quotation mark"),
        (URL + "title: News: daily", 2, "put quotes around"),
        (URL + "title: A\ntitle: B", 3, "already set on line 2"),
        (URL + "extends: _wordpres", 2, "there is no records/_wordpres.yaml"),
        (URL + "extends: news", 2, "circle"),
        (URL + "merge: [other]", 2, "not both"),
        (URL + "notify: {webhook: '${HOOK}'}", 2, "HOOK is not set"),
        (URL + "notify: {email: me}", 2, "email address"),
        ("merge: [ferrys]", 1, "no source named `ferrys`"),
        ("title: News", 1, "needs `url` or `merge`"),
        ("", 1, "needs `url` or `merge`"),
        ("url:https://harbour.example/", 1, "a space after the colon"),
        ("url: ftp://harbour.example/feed", 1, "http:// or https://"),
        ("url: file:///etc/hostname", 1, "http:// or https://"),
        ("url: ../scrapy.cfg", 1, "inside records/"),
        (URL.encode() + "title: Café".encode("latin-1"), 2, "not UTF-8"),
    ],
)
def test_a_mistake_names_its_file_line_and_fix(project, text, line, words):
    broken = load(project, text)
    assert broken.error.startswith(f"records/news.yaml:{line}: ")
    assert words in broken.error


CLEAN = 'url: https://harbour.example/feed\ntitle: "Café"\nlanguage: "no"\noutput:\n  clean: true\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace('"Café"', "“Café”").replace('"no"', "no").encode(),
        CLEAN.replace("https://", "").encode(),
        CLEAN.replace("https://", "feed://").encode(),
        CLEAN.replace("  clean: true", "\xa0\xa0clean:\xa0yes").encode(),
        f"---\n{CLEAN}filters:\n  # drop: []\n".encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(project, saved):
    assert load(project, saved).model_dump() == load(project, CLEAN).model_dump()


def test_names_come_from_files_however_the_system_spells_them(project):
    for file in (
        "cafe\u0301.yml",
        "SHOUT.YAML",
        "_base.yaml",
        ".#lock.yaml",
        "notes.txt",
        "a.yaml",
        "a.yml",
        "index.yaml",
    ):
        project.write(file, URL)
    loaded = Catalog(project.records).load_all()
    assert sorted(loaded) == ["SHOUT", "a", "café", "index"]
    assert "same name" in loaded["a"].error
    assert "status page" in loaded["index"].error


def test_layers_merge_maps_add_up_filters_and_replace_other_lists(project):
    project.write("_defaults", "every: 1h\nfilters: {drop: [{title: ad}]}\noutput: {formats: [rss, atom], clean: true}")
    project.write("_blog", "fulltext: {exclude: [.share]}\nfilters: {drop: {title: promo}}")
    source = load(project, URL + "extends: _blog\nfulltext:\n  exclude: [.bio]\noutput: {formats: json}")
    assert source.every == timedelta(hours=1)
    assert [condition.title for condition in source.filters.drop] == [["ad"], ["promo"]]
    assert source.fulltext.exclude == [".share", ".bio"]
    assert (source.output.formats, source.output.clean) == (["json"], True)
    assert source.where("fulltext", "exclude", 0) == "records/_blog.yaml:1"
    assert source.where("fulltext", "exclude", 1) == "records/news.yaml:4"


@pytest.mark.parametrize(
    ("defaults", "own", "enabled"),
    [
        ("{on_failure: drop}", "", False),
        ("{on_failure: drop}", "fulltext: true", True),
        ("{on_failure: drop}", "fulltext: {scroll: true}", True),
        ("{on_failure: drop, enabled: true}", "", True),
        ("{on_failure: drop, enabled: true}", "fulltext: false", False),
    ],
)
def test_default_fulltext_options_do_not_turn_it_on(project, defaults, own, enabled):
    project.write("_defaults", f"fulltext: {defaults}")
    fulltext = load(project, URL + own).fulltext
    assert (fulltext.enabled, fulltext.on_failure) == (enabled, "drop")


@pytest.mark.parametrize("name", ["Cookie", "User-Agent-Key"])
def test_default_headers_may_not_go_to_every_site(project, name):
    project.write("_defaults", f"http:\n  headers:\n    Accept-Language: de\n    {name}: id=1")
    assert load(project, URL).error.startswith(f"records/_defaults.yaml:4: `{name}` would be sent to every site")


def test_a_broken_source_still_knows_whom_to_tell(project):
    project.write("_defaults", "notify: {failures: '${ALERT}'}")
    broken = load(project, "url: [", ALERT="ntfy://topic")
    assert isinstance(broken, Broken)
    assert broken.failures == ["ntfy://topic"]


def test_secrets_are_read_from_the_environment_and_kept_out_of_text(project):
    address = "https://pod.example/u/9f3a77c1d2e4/feed?key=opensesame"
    source = load(project, "url: ['${FEED}', 'https://me:hunter22@wiki.example/']\ntitle: ${FEED}", FEED=address)
    assert (source.url[0], source.title) == (address, "${FEED}")
    assert redact(f"{address} failed; see /9f3a77c1d2e4/", source.secrets) == "${FEED} failed; see /${FEED}/"
    assert redact(source.url[1], source.secrets) == "https://wiki.example/"
    assert public_address(address, source.secrets) == "https://pod.example/"
    assert repeated_in([b"https://cdn.example/1.mp3?k=opensesame"], source.secrets) == {"opensesame": "${FEED}"}
    assert repeated_in([b"https://pod.example/u/feed says opensesame"], source.secrets) == {}


@pytest.mark.parametrize("seconds", ["0", "-5"])
def test_a_timeout_that_no_request_could_meet_is_refused(project, seconds):
    assert "FEEDSCRAPE_TIMEOUT must be" in project.crawl(status=2, env={"FEEDSCRAPE_TIMEOUT": seconds}).stderr
