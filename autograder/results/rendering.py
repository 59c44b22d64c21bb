"""What a student or a marker wrote, as HTML that is safe to show."""

import contextlib
import html
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.results.pictures import PICTURE

MATHML = (
    "math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup munder mover munderover "
    "mstyle mtable mtr mtd"
)
LONGEST_FORMULA = 2000  # characters
MACRO = re.compile(r"\\(def|(re)?new|Declare)")  # a few of them can expand without limit
TIMES = re.compile(r"(?<=[\w)])\*+(?=[\w(])")


def rendered(markdown: str) -> Markup:
    """HTML in which nothing runs or loads. HTML in the Markdown is shown as text."""
    return Markup(_CLEANER.clean(_MARKDOWN.render(markdown)))


def as_typed(text: str) -> Markup:
    """Plain text, with its lines and spaces."""
    line = Markup('<div dir="{}" style="white-space: pre-wrap">{}</div>\n')
    return Markup().join(line.format(direction(each), each or " ") for each in text.splitlines())


def for_notebook(page: str) -> str:
    """One line of HTML for a Markdown cell, where nothing may be read as Markdown again.

    Jupyter drops MathML, and makes a formula of any text between dollar signs. So a formula goes
    back to its source, and each other sign that could start one is set apart.
    """
    parts = re.split(r'<math [^>]*?alttext="([^"]*)".*?</math>', page, flags=re.DOTALL)
    apart = re.compile(r"(<[^>]*>)|[$\\]")
    parts[::2] = (apart.sub(lambda m: m[1] or f"<span>{m[0]}</span>", text) for text in parts[::2])
    parts[1::2] = (f"${html.escape(html.unescape(source))}$" for source in parts[1::2])
    return re.sub(r"[\r\n$\\`]", lambda sign: f"&#{ord(sign[0])};", f"<div>{''.join(parts)}</div>")


def direction(text: str) -> str:
    """Not by the first letter, as a browser decides: an answer in Arabic may start with "AUC"."""
    kinds = Counter(map(unicodedata.bidirectional, "" if text.isascii() else PICTURE.sub("", text)))
    return "rtl" if 2 * (kinds["R"] + kinds["AL"]) > kinds["L"] else "ltr"


def _directions(state: StateCore) -> None:
    lines = state.src.split("\n")
    for token in state.tokens:
        if token.map and token.nesting and direction("".join(lines[slice(*token.map)])) == "rtl":
            token.attrSet("dir", "rtl")


def _times(state: StateInline, silent: bool) -> bool:
    """The stars in `10*FN + 1*FP` multiply. Those that close an emphasis are left to it."""
    stars = TIMES.match(state.src, state.pos)
    if not stars or any(each.marker == ord("*") and each.open for each in state.delimiters[-1:]):
        return False
    state.pending += "" if silent else stars[0]
    state.pos = stars.end()
    return True


def _formula(_: object, tokens: Sequence[Token], at: int, *__: object) -> str:
    """MathML, which a browser draws with no script. What cannot be read stays as it was typed."""
    source, signs = tokens[at].content, tokens[at].markup
    is_money = signs == "$" and source != source.strip() and "\\" not in source  # R$ 10 or R$ 5
    if not (is_money or MACRO.search(source) or len(source) > LONGEST_FORMULA):
        with contextlib.suppress(Exception):  # the converter's errors have no common class
            tex = re.sub(r"(?<!\\)%", r"\\%", source)  # or the rest would be a comment
            math = convert_to_element(tex, display="inline" if signs == "$" else "block")
            math.set("alttext", tex)
            for part in math.iter():
                part.text = html.unescape(part.text or "")
            return ElementTree.tostring(math, encoding="unicode")
    return html.escape(f"{signs}{source}{signs}")


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.disable(["link", "autolink", "reference"])  # an address stays in view, as text
_MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
_MARKDOWN.disable("math_block")  # the rule for `$$` in a paragraph does the same
_MARKDOWN.inline.ruler.before("emphasis", "times", _times)
_MARKDOWN.core.ruler.push("directions", _directions)
_MARKDOWN.add_render_rule("math_inline", _formula)
_MARKDOWN.add_render_rule("math_inline_double", _formula)
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | set(MATHML.split()),
    attributes=nh3.ALLOWED_ATTRIBUTES
    | {"*": {"dir", "display", "alttext", "mathvariant", "stretchy", "accent", "linethickness"}},
    url_schemes={"data"},
    attribute_filter=lambda _, name, value: (
        None if name == "src" and not PICTURE.fullmatch(value) else value
    ),
)
