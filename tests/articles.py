"""An article page with the clutter of a real site, to be varied by tests of automatic extraction."""

from feedscrape import extract_article
from feedscrape.markup.parsing import parse_fragment

URL = "https://harbour.example/news/new-ferry/"
TITLE = "New ferry enters service on the island route"
PARAGRAPHS = (
    "The island's new ferry made its first crossing on Monday morning, three years after the council ordered it from "
    "a yard on the mainland. About two hundred passengers were on board, most of them commuters.",
    "The vessel runs on batteries that are charged at each end of the route, and it cuts the crossing from fifty "
    "minutes to thirty-five. Its captain said that it handled the tide at the harbour mouth better than expected.",
    "Fares will stay as they are until the spring, when the council reviews them. Islanders have long complained that "
    "the last boat leaves too early, and a later sailing is to be tried at weekends during the summer.",
    "The old ferry, which served the route for forty years, will be kept as a reserve. A group of volunteers hopes to "
    "buy it one day and moor it beside the maritime museum, where it could serve as a café.",
)


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def page(middle="", *, head="", byline="", body=None, attributes=""):
    """`middle` goes between the second paragraph and the third; `body` replaces all four."""
    if body is None:
        body = paragraphs(PARAGRAPHS[:2]) + middle + paragraphs(PARAGRAPHS[2:])
    return f"""<!doctype html><html {attributes}><head><title>{TITLE} | Harbour Post</title>{head}</head><body>
    <header class="site-header"><a href="/"><img src="/logo.png" alt="Harbour Post"></a>
      <nav><a href="/news">News</a> <a href="/sport">Sport</a> <a href="/weather">Weather</a></nav></header>
    <main><article><h1>{TITLE}</h1>{byline}<div class="entry-content">{body}</div>
      <div class="share"><a href="/share/mail">Share by email</a> <a href="/share/print">Print</a></div></article>
      <section id="comments"><h2>2 comments</h2>
        <div class="comment"><p>About time too, I have been late for work every week since the autumn.</p></div>
        <div class="comment"><p>Does anyone know whether dogs are allowed on the upper deck of this one?</p></div>
      </section></main>
    <aside class="sidebar"><h3>Most read</h3><ul>
      <li><a href="/a"><img src="/thumbs/storm.jpg">Storm closes the coast road for a second day</a></li>
      <li><a href="/b">School wins regional sailing cup</a></li></ul></aside>
    <footer><p>© Harbour Post. All rights reserved. <a href="/privacy">Privacy</a></p></footer></body></html>"""


def content(html):
    """The extracted article as a tree."""
    return parse_fragment(extract_article(html, URL).html)
