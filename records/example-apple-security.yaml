# yaml-language-server: $schema=_schema.json
# A table. The header row is no record, and `:has()` leaves out the rows that link to nothing.
# Try it with `feedscrape preview example-apple-security`; remove `draft` to crawl it.
url: https://support.apple.com/en-gb/100100
title: Apple security releases
draft: true
every: 6h

records:
  start: tr:has(a.gb-anchor)
  fields:
    title: <a>
    summary: td:eq(1)
    published: td:last

output: {max_items: 30}
