"""Sphinx's settings. `autograder site` puts the pages beside a copy of this file."""

from typing import Any

from docutils import nodes
from latex2mathml.converter import convert

project = html_title = "Model evaluation"
extensions = ["myst_nb", "sphinx.ext.autodoc"]
# Some pages are reached only by a link, and a lab may skip a level of heading.
suppress_warnings = ["toc.not_included", "myst.header"]

myst_enable_extensions = ["colon_fence", "dollarmath"]
myst_dmath_allow_space = myst_dmath_allow_digits = False  # "R$ 5 and R$ 6" is money
myst_heading_anchors = 4
nb_execution_mode = "off"

default_role = "code"
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_js_files = ["site.js"]
templates_path = ["_templates"]
html_math_renderer = "mathml"
html_copy_source = html_show_copyright = html_use_index = html_domain_indices = False
html_theme_options: dict[str, Any] = {"top_of_page_buttons": []}


def _math(writer: Any, node: nodes.Element) -> None:
    """Browsers draw MathML themselves. MathJax, Sphinx's default, would need a network."""
    display = "block" if isinstance(node, nodes.math_block) else "inline"
    for formula in node.astext().split(r"\qquad"):  # two abreast are too wide for a phone
        writer.body.append(convert(formula, display=display))
    raise nodes.SkipNode


def setup(app: Any) -> None:
    app.add_html_math_renderer("mathml", (_math, None), (_math, None))
    if "simulated" in app.tags:
        html_theme_options["announcement"] = "These labs ran on simulated orders."
