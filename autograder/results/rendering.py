"""A student's Markdown as HTML that is safe to show."""

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup

from autograder.results.pictures import PICTURE

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.disable(["link", "autolink", "reference"])  # an address stays in view, as text


def rendered(markdown: str) -> Markup:
    """HTML in which nothing runs or loads. HTML in the Markdown is shown as text."""
    return Markup(
        nh3.clean(_MARKDOWN.render(markdown), url_schemes={"data"}, attribute_filter=_attribute)
    )


def _attribute(tag: str, name: str, value: str) -> str | None:
    return None if name == "src" and not PICTURE.fullmatch(value) else value
