# yaml-language-server: $schema=_schema.json
# A definition list: each record is a `dt` and its `dd`, under a heading that gives the day.
# Try it with `feedscrape preview example-arxiv`; remove `draft` to crawl it.
url: https://arxiv.org/list/cs.AI/recent
title: arXiv, artificial intelligence
draft: true
every: 12h

records:
  start: <dt>
  fields:
    title: {select: .list-title, match: 'Title:\s*(.+)'}
    link: <a title="Abstract">
    published: {before: <h3>}
    author: .list-authors
    categories: .primary-subject
    summary: false
