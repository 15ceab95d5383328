"""Frames and players: those of known hosts are kept, and the rest become links."""

import re

from feedscrape.markup.parsing import Element, remove_all

_PLAYERS = re.compile(
    r"""https?://(?:www\.)?(?:
        youtube(?:-nocookie)?\.com/embed/ | player\.vimeo\.com/video/ | dailymotion\.com/embed/
      | geo\.dailymotion\.com/player | player\.bilibili\.com/ | player\.youku\.com/ | (?:player|clips)\.twitch\.tv/
      | embed\.ted\.com/ | fast\.wistia\.(?:net|com)/embed/ | loom\.com/embed/ | streamable\.com/[eos]/
      | (?:videopress|video\.wordpress)\.com/embed/ | archive\.org/embed/ | rumble\.com/embed/
      | players\.brightcove\.net/ | media\.ccc\.de/v/ | rutube\.ru/play/embed/
      | open\.spotify\.com/embed | w\.soundcloud\.com/player | bandcamp\.com/EmbeddedPlayer/
      | embed\.(?:podcasts|music)\.apple\.com/
    )""",
    re.X,
)
_YOUTUBE = re.compile(r"https?://(?:www\.)?youtube(?:-nocookie)?\.com/(?:embed|v)/([\w-]{11})(?![\w-])")


def is_player(address: str) -> bool:
    return bool(_PLAYERS.match(address))


def is_speck(node: Element) -> bool:
    """Whether an image or a frame is too small to see, and so there only to count readers."""
    return node.get("width") in {"0", "1"} and node.get("height") in {"0", "1"}


def settle_embeds(root: Element, *, keep_players: bool) -> None:
    """Expects addresses that are already absolute and safe."""
    unwanted = []
    for node in list(root.iter("iframe", "embed", "object")):
        if node.tag == "object" and node.find(".//embed") is not None:
            continue  # the same thing, said twice for old browsers
        address = node.get("data" if node.tag == "object" else "src")
        if address and not is_speck(node):
            if keep_players and node.tag == "iframe" and is_player(address):
                node.text = None
                del node[:]
            else:
                _make_link(node, address)
        elif node.tag == "iframe":
            unwanted.append(node)
    remove_all(unwanted)
    if not keep_players:
        for node in list(root.iter("video", "audio")):
            if address := next(filter(None, (part.get("src") for part in node.iter("video", "audio", "source"))), None):
                _make_link(node, address)


def _make_link(node: Element, address: str) -> None:
    if video := _YOUTUBE.match(address):
        address = f"https://www.youtube.com/watch?v={video[1]}"
    label = (node.get("title") or "").strip() or address
    if node.tag == "embed":
        # The parser does not know that `embed` is empty, and puts what follows it inside.
        link = node.makeelement("a", href=address)
        link.text = label
        node.attrib.clear()
        node.addprevious(link)
        return
    node.clear(keep_tail=True)
    node.tag, node.text = "a", label
    node.set("href", address)
