# SPDX-License-Identifier: MIT
"""Sphinx's settings. tools/dev manual builds the manual with them."""

import re
import sys
from pathlib import Path

here = Path(__file__).resolve().parent
sys.path.insert(0, str(here / "extensions"))

project = "rvaccel"
version = release = re.findall(r"^ *version: '(.*)',", (here.parent / "meson.build").read_text(),
                               re.MULTILINE)[0]

extensions = ["header_reference", "name_links", "page_list"]
highlight_language = "none"
# It would turn the two hyphens of an option into a dash.
smartquotes = False
toc_object_entries = False

html_theme = "alabaster"
html_theme_options = {"page_width": "1200px", "sidebar_width": "250px", "show_powered_by": False}
html_title = f"rvaccel {version}"
html_static_path = ["extensions/manual.css"]
html_css_files = ["manual.css"]
html_copy_source = False
html_show_copyright = False
