# SPDX-License-Identifier: MIT
# docutils has no type hints, and Sphinx need not be installed.
# mypy: disable-error-code=import, allow-subclassing-any
"""Links C names to the reference with no markup: those in literals, and function() in plain text."""

import re
from collections import defaultdict
from typing import Optional

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode

LITERAL_NAME = re.compile(r"(?:struct |enum )?(\w+)(?:\(.*\))?", re.DOTALL)
CALL = re.compile(r"(\b\w+\(\))")
NOT_PROSE = (nodes.reference, nodes.title, nodes.literal, nodes.FixedTextElement,
             addnodes.desc_signature)


def in_prose(node: nodes.Node) -> bool:
    return node.parent is None or not isinstance(node.parent, NOT_PROSE) and in_prose(node.parent)


def link_names(app: Sphinx, tree: nodes.document, page: str) -> None:
    places: dict[str, dict[str, str]] = defaultdict(dict)
    for name, _, kind, home, anchor, _ in app.env.get_domain("c").get_objects():
        if kind not in ("functionParam", "macroParam"):
            places[name.rpartition(".")[2]][home] = anchor

    def link(text: str) -> Optional[nodes.reference]:
        name = LITERAL_NAME.fullmatch(text)
        homes = places[name[1]] if name else {}
        # The host and the device have a few names in common. Only their own pages link those.
        home = next(iter(homes)) if len(homes) == 1 else page
        if home not in homes:
            return None
        return make_refnode(app.builder, page, home, homes[home], nodes.literal(text=text))

    for literal in list(tree.findall(nodes.literal)):
        if in_prose(literal) and (reference := link(literal.astext())):
            literal.replace_self(reference)
    for text in list(tree.findall(nodes.Text)):
        if "()" in text and in_prose(text):
            parts = CALL.split(text.astext())
            text.parent.replace(text, [CALL.fullmatch(part) and link(part) or nodes.Text(part)
                                       for part in parts])


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", link_names)
