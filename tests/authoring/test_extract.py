import json

from tests.pages import article, publish
from tests.server import Site


def test_a_saved_page_is_traced_against_a_draft_rule_outside_a_project(project, tmp_path):
    (tmp_path / "page.html").write_text(article(1, '<p class="promo">Buy rope.</p><p><a href="/map">A map</a></p>'))
    (tmp_path / "draft.txt").write_text(
        "body: //div[@class='story']\nstrip_id_or_class: promo\nstrip: //aside\ntidy: no"
    )
    command = ("extract", "page.html", "--url", "https://harbour.example/1", "--rule", "draft.txt")
    outside = {"program": "feedscrape", "cwd": tmp_path}

    text, trace = project.run(*command, **outside).stdout.split("\n---\n")
    html = project.run(*command, "--html", **outside).stdout

    assert "Full text 1" in text
    assert "Buy rope" not in text
    lines = [" ".join(line.split()) for line in trace.splitlines()]
    assert lines[0].startswith("method: rule")
    assert "draft.txt:2 strip_id_or_class: promo 1" in lines
    assert "draft.txt:3 strip: //aside 0 no match" in lines
    assert any(line.startswith("draft.txt:4 tidy: no 0 ") and "no match" not in line for line in lines)
    assert 'href="https://harbour.example/map"' in html
    assert "method" not in html
    assert not (tmp_path / ".feedscrape").exists()


def test_an_address_is_fetched_with_a_sources_rules_but_not_its_cookie(project, site):
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    site.pages["/1.html"] = article(1)
    with Site() as home:
        rules = "fulltext: {fields: {content: .gone}}\nhttp: {headers: {Cookie: a=b}}"
        project.write("news", f"url: {home.url()}\n{rules}")
        result = json.loads(project.run("extract", site.url("/1.html"), "--site", "news", "--json").stdout)

    assert (result["title"], result["method"], result["fell_back"]) == ("Story number 1", "auto", True)
    assert "records/news.yaml:2" in result["problems"][0]
    assert "Cookie" not in site.asked("/1.html")[0].headers
    assert "404" in project.run("extract", site.url("/gone"), status=1).stderr


def test_audit_samples_each_source_and_fails_on_a_stale_rule(project, site):
    url = publish(site, *range(10, 0, -1))
    project.write("news", f"url: {url}\nfulltext: true")
    project.write("later", f"url: {site.url('/later')}\nfulltext: true\ndraft: true")
    project.write(f"rules/{site.host}.txt", "body: //div[@class='story']")

    assert f"news ok 3/3 rule records/rules/{site.host}.txt" in " ".join(project.run("audit").stdout.split())
    assert (site.hits("/8.html"), site.hits("/7.html"), site.hits("/later")) == (1, 0, 0)

    project.write(f"rules/{site.host}.txt", "# old\nbody: //div[@class='gone']")
    (project.root / "list.txt").write_text(f"# mine\n{url}?token=sesame77\n{site.url('/dead')}\nfile:///feed.xml\n")
    shown = project.run("audit", "list.txt", status=1).stdout
    assert f"records/rules/{site.host}.txt:2" in shown
    assert "3 sources: 2 failed, 1 stale." in shown
    assert "sesame77" not in shown
    assert not (project.root / ".feedscrape").exists()
