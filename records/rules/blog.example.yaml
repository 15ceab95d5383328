# Rules for blog.example, with the keys of a source's `fulltext` section. docs/selectors.md has the selectors.

fields:                                   # alternatives, tried in order; then automatic extraction
  title: [h1.post-title, 'meta[property="og:title"]::attr(content)']
  author: {select: .byline, match: 'By (.+)'}
  published: <time class="published">
  summary: p.standfirst
  image: figure.lead img                  # has no automatic fallback
  content:
    - [p.standfirst, div.post-body]       # an inner list must all match, and is joined
    - article
  next_page: a[rel=next]

exclude:                                  # any entry removes an element; one entry's keys must all hold
  - '#comments'                           # in quotes, or YAML takes it for a comment
  - div:content('Advertisement')
  - {class: share}                        # part of the class attribute
  - {id: newsletter}                      # the whole id
  - {data: promo}                         # has data-promo
  - {type: p, text: Sponsored}            # in its direct text, case-sensitive
  - {xpath: "//p[a[contains(@href, '/subscribe')]]"}

include:                                  # after exclude: keep these, their ancestors and descendants
  - {type: main}

transforms:
  - {select: div.caption, rename: figcaption}
  - {select: span.glossary, unwrap: true}
  - {select: div.pull-quote, wrap: blockquote}
  - {select: img.zoom, set: {src: {attr: data-id, template: '/images/{}.jpg'}}}
  - {select: 'img[width="1"]', remove: true}
  # For the rare site that needs code: `decode(element)` in site_code.py, beside scrapy.cfg, edits an lxml element.
  # - {select: p.scrambled, call: site_code.decode}
