# SPDX-License-Identifier: MIT
# docutils has no type hints, and Sphinx need not be installed.
# mypy: disable-error-code=import, allow-subclassing-any
"""The page-list directive: a toctree whose lines each have a page and then what it covers."""

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.directives.other import TocTree


class PageList(TocTree):
    content: StringList

    def run(self) -> list[nodes.Node]:
        entries = [line.split(maxsplit=1) for line in self.content]
        items = [f"- :doc:`{page}`: {summary}" for page, summary in entries]
        listing = nodes.container("", nodes.rubric(text=self.options["caption"]))
        self.state.nested_parse(StringList(items), 0, listing)

        self.content = StringList([page for page, _ in entries])
        self.options["hidden"] = None
        return [*super().run(), listing]


def setup(app: Sphinx) -> None:
    app.add_directive("page-list", PageList)
