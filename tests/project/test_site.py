"""The built site shows each notebook as it was written. `make docs` builds it."""

import json
import re
from collections import defaultdict
from html import unescape
from html.parser import HTMLParser
from pathlib import Path

import pytest

pytestmark = pytest.mark.needs("quarto")

ROOT = Path(__file__).parents[2]
BLOCK_TAGS = {"h1", "h2", "h3", "h4", "p", "li", "th", "td", "pre", "summary", "div"}
# Pandoc's typography.
TYPOGRAPHY = str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "…": "...", "\xa0": " "})


def normalize_text(text):
    return " ".join(text.translate(TYPOGRAPHY).split())


class PageParser(HTMLParser):
    """Collects the text of each block element by its tag. A formula counts as its TeX source."""

    def __init__(self, path):
        super().__init__()
        self.blocks, self._open_blocks, self._is_mathml = defaultdict(list), [], False
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        if tag in BLOCK_TAGS:
            self._open_blocks.append([])
        elif tag in ("math", "annotation"):
            self._is_mathml = tag == "math"

    def handle_data(self, data):
        if self._open_blocks and not self._is_mathml:
            self._open_blocks[-1].append(data)

    def handle_endtag(self, tag):
        if tag in BLOCK_TAGS:
            text = "".join(self._open_blocks.pop())
            self.blocks[tag].append(text.strip() if tag == "pre" else normalize_text(text))


def strip_inline_markup(markdown):
    text = re.sub(r"\[([^\[\]]+)\]\([\w./#:-]+\)", r"\1", markdown)
    # Code and formulas are literal; emphasis marks are dropped.
    text = re.sub(r"`(.+?)`|\$\$?(.+?)\$\$?|\*+", lambda match: match[1] or match[2] or "", text, flags=re.S)
    return normalize_text(unescape(text))


def parse_markdown(source):
    """Yield (tag, text) for each block that a reader should see."""
    source = re.sub(r'<span class="in-notebook">.*?</span>|</?details>', "", source)
    code_fence = re.compile(r"```\w*\n(.*?)\n```", re.S)
    yield from (("pre", code.strip()) for code in code_fence.findall(source))
    for block in filter(None, map(str.strip, code_fence.sub("", source).split("\n\n"))):
        if heading := re.fullmatch(r"(#+) (.*)", block):
            yield f"h{len(heading[1])}", strip_inline_markup(heading[2])
        elif summary := re.fullmatch(r"<summary>(.*)</summary>", block):
            yield "summary", summary[1]
        elif block.startswith("|"):
            header, _, *rows = block.splitlines()
            for tag, row in [("th", header), *(("td", row) for row in rows)]:
                yield from ((tag, strip_inline_markup(cell)) for cell in row.strip("|").split("|"))
        elif re.match(r"(-|\d+\.) ", block):
            yield from (("li", strip_inline_markup(item)) for item in re.split(r"(?m)^(?:-|\d+\.) ", block)[1:])
        elif block.startswith("> "):
            yield "div", strip_inline_markup(block.removeprefix("> "))  # The subtitle.
        else:
            yield "p", strip_inline_markup(block)


def parse_notebook(path):
    for cell in json.loads(path.read_text("utf-8"))["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            yield from parse_markdown(source)
        elif source.startswith("show_doc("):
            yield from parse_markdown("".join(cell["outputs"][0]["data"]["text/markdown"]))
        elif not source.startswith("#| hide"):
            code = re.sub(r"(?m)^#\|.*\n?", "", source)
            printed = "".join("".join(output["text"]) for output in cell["outputs"] if output.get("name") == "stdout")
            yield from (("pre", text.strip()) for text in (code, printed) if text.strip())


def load_page_blocks(notebook):
    # nbdev drops the chapter number from a page's name.
    page_path = ROOT / "_docs" / f"{notebook.stem.split('_', 1)[-1]}.html"
    assert page_path.exists(), "run `make docs` first"
    return PageParser(page_path).blocks


@pytest.mark.parametrize("notebook", sorted(ROOT.glob("nbs/*.ipynb")), ids=lambda path: path.stem)
def test_page_has_every_heading_paragraph_and_code_cell(notebook):
    rendered, expected = load_page_blocks(notebook), list(parse_notebook(notebook))
    assert {"h1", "pre"} <= {tag for tag, _ in expected}
    assert [(tag, text) for tag, text in expected if text not in rendered[tag]] == []


def test_api_page_has_parameters_as_list_items_and_examples_as_code():
    rendered = load_page_blocks(ROOT / "nbs" / "api.ipynb")
    assert "kernel: Rows of weights." in rendered["li"]
    assert ">>> gaussian(1.5).shape\n(11, 11)" in rendered["pre"]
    assert [text for text in rendered["p"] if ">>>" in text or "Args:" in text] == []
