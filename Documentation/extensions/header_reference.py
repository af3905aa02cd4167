# SPDX-License-Identifier: MIT
# docutils has no type hints, and Sphinx need not be installed.
# mypy: disable-error-code=import, allow-subclassing-any
"""The directive header-reference, which makes a section of each header that its patterns match.

A section has the header's opening comment, what kernel-doc makes of it, and its other macros and
functions. A header with no kernel-doc comments is shown whole.
"""

import re
import subprocess
import textwrap
from pathlib import Path

import sphinx
from docutils import nodes
from docutils.parsers.rst import directives
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective, switch_source_input

ROOT = Path(__file__).resolve().parents[2]
PLAIN_COMMENT = r"/\*(?!\*)(?:(?!\*/).)*\*/"
OPENING_COMMENT = re.compile(rf"\A[^\n]*SPDX[^\n]*\n({PLAIN_COMMENT})", re.DOTALL)
# An include guard has no value, and a name that begins with _ is private.
MACRO = r"(?P<head>#define (?P<macro>[A-Za-z]\w*)(?:\([^)]*\))?)(?P<value>[ \t](?:\\\n|[^\n])+)"
FUNCTION = (r"(?:static inline |__ACCEL_\w+ )?"
            r"(?P<prototype>(?!typedef)[a-z][\w ]*[ *](?P<function>[a-z]\w*)\([^()]*\))")
DECLARATION = re.compile(rf"^(?P<comment>{PLAIN_COMMENT}\n)?(?:{MACRO}|{FUNCTION})",
                         re.DOTALL | re.MULTILINE)
LINE_NUMBER = re.compile(r"\.\. LINENO (\d+)")
# The labels of DOC comments, which two headers may share; private attributes; what says nothing.
UNWANTED = re.compile(r"^\.\. _.*:\n"
                      r"|(?<=c:function:: )__ACCEL_\w+ "
                      r"|^  \*\*Parameters\*\*\n\n  ``void``\n    no arguments\n"
                      r"|^  \*\*Description\*\*\n", re.MULTILINE)
# kernel-doc leaves a macro's name and summary outside its directive.
MACRO_HEADING = re.compile(r"^\.\. c:macro:: \w+\n\n``(\w+) ?(\(.*\))?``\n", re.MULTILINE)
EMPTY_CONTAINER = re.compile(r"^\.\. container:: kernelindent\n(?=(?:\n|\.\. LINENO.*\n)*+(?:\S|\Z))",
                             re.MULTILINE)

logger = logging.getLogger(__name__)


def c_listing(text: str) -> nodes.literal_block:
    text = text.expandtabs().strip()
    return nodes.literal_block(text, text, language="c", force=True)


def other_declarations(source: str) -> str:
    """The public macros and functions with no kernel-doc comment, less long or private bodies."""
    listing = ""
    for found in DECLARATION.finditer(source):
        name = found["macro"] or found["function"]
        if re.search(rf"^ \* (define )?{name}(\(\))? - ", source, re.MULTILINE):
            continue
        if found["comment"] or found["macro"] and source.endswith("\n\n", 0, found.start()):
            listing += "\n" + (found["comment"] or "")
        if found["function"]:
            listing += " ".join(found["prototype"].split()) + ";\n"
        elif found["value"].count("\n") > 1 or "__accel" in found["value"].lower():
            listing += found["head"] + " ...\n"
        else:
            listing += found["head"] + found["value"] + "\n"
    return listing


def opening_comment(source: str) -> str:
    comment = OPENING_COMMENT.match(source)
    text = re.sub(r"^ \*(?!/)", "", comment[1][2:-2], flags=re.MULTILINE) if comment else ""
    return textwrap.dedent(text).strip().expandtabs()


class HeaderReference(SphinxDirective):
    """Its content is patterns from the top of the tree. A header goes where it first matches."""

    has_content = True
    option_spec = {"exclude": directives.unchanged_required}

    def run(self) -> list[nodes.Node]:
        excluded = self.options.get("exclude", "").split()
        headers: list[Path] = []
        for pattern in " ".join(self.content).split():
            matches = sorted(ROOT.glob(pattern))
            if not matches:
                raise self.error(f"no header matches {pattern}")
            headers += [each for each in matches if each not in headers]
        return [self.section(header) for header in headers if header.name not in excluded]

    def section(self, header: Path) -> nodes.section:
        source = header.read_text()
        name = re.sub(r"^(.*include|uapi)/", "", str(header.relative_to(ROOT)))
        section = nodes.section("", nodes.title(text=name), names=[name.lower()])
        self.state.document.note_implicit_target(section)

        if "/**\n" not in source:
            section += c_listing(source.partition("\n")[2])
            return section
        for paragraph in filter(None, opening_comment(source).split("\n\n")):
            laid_out = re.search(r"^[ -]", paragraph, re.MULTILINE)
            section += (nodes.literal_block if laid_out else nodes.paragraph)(text=paragraph)
        text = self.kernel_doc(header)
        with switch_source_input(self.state, text):
            self.state.nested_parse(text, 0, section)
        if others := other_declarations(source):
            section += [nodes.rubric(text="Also in this header"), c_listing(others)]
        return section

    def kernel_doc(self, header: Path) -> StringList:
        """Each line is tagged with its place in the header, for Sphinx's warnings."""
        result = subprocess.run([self.config.kernel_doc, "-rst", "-enable-lineno",
                                 "-sphinx-version", sphinx.__version__, header],
                                capture_output=True, text=True, check=False)
        if result.returncode or result.stderr:
            logger.warning("kernel-doc: %s", result.stderr.strip(), location=self.get_location())

        output = MACRO_HEADING.sub(r".. c:macro:: \1\2\n", UNWANTED.sub("", result.stdout))
        text = StringList()
        number = 0
        for line in EMPTY_CONTAINER.sub("", output).expandtabs().splitlines():
            if mark := LINE_NUMBER.fullmatch(line):
                number = int(mark[1]) - 1
            else:
                text.append(line.rstrip(), str(header), number)
                number += 1
        return text


def setup(app: Sphinx) -> None:
    app.add_config_value("kernel_doc", "kernel-doc", "env")
    app.add_directive("header-reference", HeaderReference)
