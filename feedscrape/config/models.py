"""The keys of a source file. Field descriptions appear in the JSON Schema."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag, model_validator
from pydantic.json_schema import SkipJsonSchema

from feedscrape.config import values
from feedscrape.config.origins import Origins
from feedscrape.config.values import Duration, Headers, Many, Moment, Pattern, RecordSelector, SelectorSpec, XPath

Browser = Literal["chromium", "firecrawl"]
Format = Literal["rss", "json", "atom"]

DEFAULT_PAGES = 3  # of a listing; also for a feed or a sitemap index, which needs no `records` section


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


@cache
def _omitted(section: type[Section], **keys: bool) -> Any:
    """One instance of a section's defaults serves every source, since sections are frozen."""
    return section(**keys)


class Records(Section):
    """How to split a page that is not a feed into records."""

    start: RecordSelector | None = Field(None, description="Where each record begins. Omitted: found automatically.")
    fields: dict[str, values.RecordField] = Field(
        {}, description="Selectors by field, or alternatives in order. `false` leaves a field empty."
    )
    embedded: SelectorSpec | None = Field(None, description="The element that holds the records as JSON.")
    next_page: RecordSelector | None = Field(None, description="The link to the listing's next page.")
    max_pages: int = Field(DEFAULT_PAGES, ge=1, le=1000, description="The most pages read from one address in one run.")
    allow_empty: bool = Field(False, description="A page with no records is not a failure.")
    browser: Browser | None = Field(None, description="Render the listing.")
    scroll: bool = Field(False, description="Scroll until lazy content stops arriving.")
    wait_for: SelectorSpec | None = Field(None, description="Wait for this element before reading a rendered page.")


class ElementFilter(Section):
    """Matches the elements for which every given key holds."""

    type: str | None = Field(None, description="The tag name.")
    class_: str | None = Field(None, alias="class", description="Part of the class attribute.")
    id: str | None = Field(None, description="The whole id.")
    data: str | None = Field(None, description="The name of a data- attribute that is present.")
    text: str | None = Field(None, description="Part of the element's direct text, case-sensitive.")
    xpath: XPath | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.model_fields_set or not all(getattr(self, key) for key in self.model_fields_set):
            raise ValueError("an element filter has no value; put quotes around a value that begins with #")
        return self


class Transform(Section):
    """One edit to the selected elements of an article."""

    select: SelectorSpec
    rename: str | None = Field(None, pattern=r"^[A-Za-z][\w-]*$", description="The new tag name.")
    unwrap: bool = Field(False, description="Replace the element with its contents.")
    wrap: str | None = Field(None, pattern=r"^[A-Za-z][\w-]*$", description="The tag of a new parent.")
    set: dict[str, str | dict[str, str]] = Field(
        {}, description="Attributes to set: a constant, or a selector map read from the element."
    )
    remove: bool = False
    call: str | None = Field(None, pattern=r"^\w+(\.\w+)+$", description="module.function, given each element.")

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not (self.rename or self.unwrap or self.wrap or self.set or self.remove or self.call):
            raise ValueError("a transform needs one of rename, unwrap, wrap, set, remove or call")
        return self


def _kind_of_match(value: object) -> str:
    is_filter = isinstance(value, ElementFilter) or (isinstance(value, dict) and "select" not in value)
    return "filter" if is_filter else "selector"


ArticleField = Literal["title", "content", "author", "published", "summary", "image", "next_page"]
ElementMatch = Annotated[
    Annotated[ElementFilter, Tag("filter")] | Annotated[SelectorSpec, Tag("selector")],
    Discriminator(_kind_of_match),
]


class Parser(Section):
    """The part of `fulltext` that a `records/rules/HOST.yaml` file can hold too."""

    fields: dict[ArticleField, Many[values.Alternative]] = Field(
        {}, description="Alternatives by field, tried in order. An inner list must all match, and is joined."
    )
    exclude: Many[ElementMatch] = Field([], description="Elements to remove from the page.")
    include: Many[ElementMatch] = Field([], description="Keep only these, their ancestors and descendants.")
    transforms: Many[Transform] = []


class Fulltext(Parser):
    """Fetch each item's page and extract the article."""

    enabled: bool = Field(True, description="`false` keeps the element filters for the feed's own content.")
    mode: Literal["auto", "manual"] = Field("auto", description="`manual`: no automatic extraction.")
    browser: Browser | None = Field(None, description="Render the articles.")
    scroll: bool = Field(False, description="Scroll until lazy content stops arriving.")
    wait_for: SelectorSpec | None = Field(None, description="Wait for this element before reading a rendered page.")
    on_failure: Literal["keep", "drop"] = Field("keep", description="Publish the item with its summary, or not.")
    rules: str = Field("", description="Rules in ftr-site-config syntax.")
    community_rules: bool = Field(True, description="Use the community's ftr-site-config rules.")
    crawler_agents: bool = Field(False, description="Let community rules pose as a search engine's crawler.")
    manual_exclude: Many[ElementMatch] | None = Field(None, description="Replaces manual mode's default excludes.")
    manual_include: Many[ElementMatch] | None = Field(None, description="Replaces manual mode's default includes.")


class Condition(Section):
    """Matches the items for which every given key holds. Other keys name extra fields."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Many[Pattern]]

    text: Many[Pattern] = Field([], description="Title, summary and content.")
    title: Many[Pattern] = []
    summary: Many[Pattern] = []
    content: Many[Pattern] = []
    author: Many[Pattern] = []
    link: Many[Pattern] = []
    categories: Many[Pattern] = []
    older_than: Duration | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not any(value for _, value in self):
            raise ValueError("a filter needs a key with a value, such as `title: sponsored`")
        return self


class Filters(Section):
    """Which items are published. `drop` wins; with `keep`, one entry must match."""

    keep: Many[Condition] = []
    drop: Many[Condition] = []


class Override(Section):
    """Your own edits to one item."""

    hide: bool = False
    title: str | None = None
    link: str | None = None
    summary: str | None = None
    content: str | None = None
    author: str | None = None
    published: Moment | None = None
    image: str | None = None
    categories: Many[str] | None = None


class Output(Section):
    formats: Many[Format] = Field(["rss", "json"], min_length=1)
    max_items: int | None = Field(None, ge=1, description="Default: 100, or all that the source lists if that is more.")
    clean: bool = Field(False, description="Strip content down to plain article markup.")
    images: bool = True
    private: bool = Field(False, description="An unguessable file name, and no mention in the index.")


class HostOptions(Section):
    """Options for one host and its subdomains. Omitted ones come from the `http` section."""

    headers: Headers = {}
    proxy: values.Proxy | None = None
    delay: float | None = Field(None, ge=0, description="Seconds between requests to one host.")
    robots: bool | None = Field(None, description="`false`: do not consult robots.txt.")
    encoding: values.Encoding | None = Field(None, description="Overrides the encoding that pages declare.")


class Http(HostOptions):
    allow_private: Many[str] = Field([], description="Private hosts that links may lead to: HOST or HOST:PORT.")
    hosts: dict[str, HostOptions] = {}


class Notify(Section):
    webhook: Many[values.WebAddress] = Field([], description="Receives each new item as JSON.")
    webhook_secret: str | None = Field(None, description="Signs webhook deliveries with HMAC-SHA256.")
    email: Many[values.Email] = Field([], description="Receives new items, without the full article.")
    failures: Many[values.AppriseUrl] = Field(
        [], description="Apprise URLs for breakages, recoveries and a daily digest."
    )


class Source(Section):
    """One feedscrape source. Only `url` or `merge` is required."""

    url: Many[str] = Field([], description="An address, a list of them, or a path relative to this file.")
    merge: Many[str] = Field([], description="Sources to publish as one feed, in place of `url`.")
    title: str | None = None
    description: str | None = None
    language: str | None = None
    timezone: values.Zone = Field("UTC", description="For times that name no zone.")
    date_format: values.DateFormat | None = Field(None, description="A strptime format, for ambiguous dates.")
    every: Duration | None = Field(None, description="Skip until this long after the last check.")
    draft: bool = Field(False, description="Skipped by `crawl` unless named in `only`.")
    extends: Many[str] = Field([], description="Files whose keys apply under this one's.")
    records: Records | None = None
    fulltext: Annotated[Fulltext, BeforeValidator(values.switch, json_schema_input_type=Fulltext | bool)] = Field(
        default_factory=lambda: _omitted(Fulltext, enabled=False)
    )
    filters: Filters = Field(default_factory=lambda: _omitted(Filters))
    overrides: dict[str, Override] = Field({}, description="Edits by item link or id.")
    output: Output = Field(default_factory=lambda: _omitted(Output))
    history: Duration | None = Field(None, description="Forget items this old once the source stops listing them.")
    http: Http = Field(default_factory=lambda: _omitted(Http))
    notify: Notify = Field(default_factory=lambda: _omitted(Notify))

    # Filled in by the loader.
    name: SkipJsonSchema[str] = Field("source", exclude=True)
    folder: SkipJsonSchema[Path] = Field(Path(), exclude=True)  # records/: local files stay inside it
    origins: SkipJsonSchema[Any] = Field(default_factory=Origins, exclude=True, repr=False)
    secrets: SkipJsonSchema[dict[str, str]] = Field({}, exclude=True, repr=False)  # value: what to write instead

    def where(self, *path: str | int) -> str:
        """FILE:LINE of a key, such as `where("records", "start")`."""
        origins: Origins = self.origins
        return origins.where(*path)
