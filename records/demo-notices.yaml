# yaml-language-server: $schema=_schema.json
# A page with no feed. Without the `records` section, the list and its fields are found automatically.
url: demo/notices/index.html
timezone: Europe/London

records:
  start: <div class="notice">
  fields:
    title: <h3>
    published: <span class="posted">
    summary: <p>
    categories: {before: <h2>}   # the heading above the record

fulltext: true
