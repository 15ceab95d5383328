import json

import pytest

from feedscrape.authoring.hints import field_hints, rule_file_hints
from feedscrape.config.models import Source
from tests.pages import listing


@pytest.mark.parametrize(
    ("names", "meant"),
    [
        ("date", "published"),
        ("pub_date", "published"),
        ("url", "link"),
        ("description", "summary"),
        ("Title", "title"),
        ("date published", None),
        ("price title enclosure", None),
    ],
)
def test_an_extra_field_named_like_an_unset_item_field_gets_a_hint(names, meant):
    source = Source(records={"fields": dict.fromkeys(names.split(), "p")})
    assert [hint.split("`")[-2] for hint in field_hints(source)] == ([meant] if meant else [])


@pytest.mark.parametrize(
    ("file", "meant"),
    [
        ("harbour.example", "harbour.example.txt"),
        (".harbour.example", ".harbour.example.txt"),
        ("harbour.example.txt.txt", "harbour.example.txt"),
        ("harbour.example.yaml.txt", "harbour.example.yaml"),
        ("harbour.example.txt.rtf", "harbour.example.txt"),
        ("harbour.example.TXT", "harbour.example.txt"),
        ("https-harbour.example.txt", "harbour.example.txt"),
        ("http___harbour.example.yml", "harbour.example.yml"),
        ("global", "global.txt"),
    ],
)
def test_a_misnamed_rule_file_gets_a_hint(project, file, meant):
    project.write(f"rules/{file}.tmp", "body: //main").rename(project.records / "rules" / file)
    [hint] = rule_file_hints(project.records)
    assert hint == f"hint: records/rules/{file} seems misnamed; did you mean {meant}?"


def test_good_names_and_other_files_get_none(project):
    assert not list(rule_file_hints(project.records))
    rules = ("a.example.txt", ".a.example.yml", "localhost.yaml", "global.txt", "httpbin.example.txt")
    for file in (*rules, "README.md", ".gitkeep", "a.example.txt.bak", "a.example.txt~", "old.d/a.example"):
        project.write(f"rules/{file}", "")
    assert not list(rule_file_hints(project.records))


def test_hints_are_printed_and_fail_nothing(project, site):
    site.pages["/news"] = listing(2, 1)
    project.write("_posts", "records:\n  start: .post\n  fields: {description: h2}")
    for name in ("news", "more"):
        project.write(name, f"url: {site.url('/news')}\nextends: _posts")
    project.write("rules/harbour.example", "body: //main")
    hint = "hint: records/_posts.yaml:3: `description` is kept as an extra field; did you mean `summary`?"

    validated, previewed = project.run("validate"), project.run("preview", "news", "--json")

    assert validated.stdout == "2 configs: valid.\n"
    assert validated.stderr.count(hint) == 1
    assert "did you mean harbour.example.txt?" in validated.stderr
    assert hint in previewed.stderr
    assert json.loads(previewed.stdout)["items"][0]["_feedscrape"]["fields"] == {"description": "Story number 2"}
