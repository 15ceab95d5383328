# yaml-language-server: $schema=_schema.json
# A blog whose entries have no wrapper: a title paragraph, then a summary paragraph.
# Try it with `feedscrape preview example-go-blog`; remove `draft` to crawl it.
url: https://go.dev/blog/
draft: true

records:
  start: p.blogtitle:has(.date)   # the closing "More articles" line has no date
  fields:
    title: <a>
    published: <span class="date">
    author: <span class="author">
    summary: <p class="blogsummary">

fulltext: true
