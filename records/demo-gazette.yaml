# yaml-language-server: $schema=_schema.json
# A feed whose items are cut short. Its address is a file here, so it works offline; a web address works the same.
url: demo/gazette/feed.xml
fulltext: true

filters:
  drop:
    - {title: '/^sponsored\b/i'}
