<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
<channel>
  <title>The Harbour Gazette</title>
  <description>News from a made-up island</description>
  <language>en-GB</language>
  <item>
    <title>The night ferry returns in May</title>
    <link>night-ferry.html</link>
    <description>After four winters without a late crossing, the island will…</description>
    <pubDate>Mon, 09 Mar 2026 08:30:00 GMT</pubDate>
  </item>
  <item>
    <title>Sponsored: ten per cent off rope</title>
    <link>rope.html</link>
    <description>A filter drops this item, so its page is never fetched.</description>
    <pubDate>Sat, 07 Mar 2026 12:00:00 GMT</pubDate>
  </item>
  <item>
    <title>Lighthouse lens turns again after a year of repairs</title>
    <link>lighthouse-lens.html</link>
    <description>The great lens of the north lighthouse made its first…</description>
    <pubDate>Thu, 05 Mar 2026 14:00:00 GMT</pubDate>
  </item>
  <item>
    <title>Seagrass is spreading in the outer bay</title>
    <link>seagrass.html</link>
    <description>The seagrass meadow in the outer bay has grown by…</description>
    <pubDate>Thu, 26 Feb 2026 10:15:00 GMT</pubDate>
  </item>
</channel>
</rss>
