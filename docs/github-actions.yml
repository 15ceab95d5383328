name: feeds

on:
  schedule:
    - cron: "17 * * * *"
  push:
    branches: [main]
  workflow_dispatch:

concurrency: feeds

permissions:
  contents: read
  pages: write
  id-token: write

jobs:
  crawl:
    runs-on: ubuntu-latest
    environment: github-pages
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: pip install -r requirements.txt
      - id: pages
        uses: actions/configure-pages@v5

      - id: state
        uses: actions/cache/restore@v4
        with:
          path: |
            .feedscrape
            output
          key: feeds-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: feeds-

      - name: Without a cache, fetch the published feeds to restore from
        if: steps.state.outputs.cache-matched-key == ''
        env:
          SITE: ${{ steps.pages.outputs.base_url }}
        run: |
          mkdir -p output
          code=$(curl -sSL --retry 3 -o published.json -w '%{http_code}' "$SITE/index.json")
          if [ "$code" = 404 ]; then exit 0; fi
          jq -r '.sources | to_entries[] | select(.value.feeds.json) | [.key, .value.feeds.json] | @tsv' published.json > published.tsv
          while IFS=$'\t' read -r name address; do
            curl -fsSL --retry 3 -o "output/$name.json" "$address"
          done < published.tsv

      - name: Crawl
        env:
          FEEDSCRAPE_BASE_URL: ${{ steps.pages.outputs.base_url }}
          # Add a line for each ${NAME} in your configs, from the repository's secrets.
        # Status 1 means that a source failed and the rest were published.
        run: scrapy crawl feeds -a deadline=20m || [ $? = 1 ]

      - uses: actions/cache/save@v4
        with:
          path: |
            .feedscrape
            output
          key: feeds-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-pages-artifact@v4
        with:
          path: output
      - uses: actions/deploy-pages@v4
