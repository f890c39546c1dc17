"""Build the docs site in _docs, and fail on a broken link."""

import json
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ringjump_lit.course.tutorial import copy_tutorial, rewrite_links

ROOT = Path(__file__).parent.parent
STAGING_DIRECTORY, SITE_DIRECTORY = ROOT / "_proc", ROOT / "_docs"
DOWNLOAD_PATH = "notebooks"


def prepare_notebook(notebook, filename):
    """Remove the instructions for running code from `notebook`, and add a link that downloads `filename`."""
    cells = notebook["cells"]
    if filename[0].isdigit():
        link = f'<a href="{DOWNLOAD_PATH}/{filename}" download>Download this notebook</a> to [run it](docs/start.md).'
        cells.insert(1, {"cell_type": "markdown", "id": "download", "metadata": {}, "source": link})
    for cell in cells:
        source = re.sub(r'<span class="in-notebook">.*?</span>', "", "".join(cell["source"]))
        # nbformat also allows one string, but Quarto drops the line breaks of a `source` that is not a list.
        cell["source"] = source.splitlines(keepends=True)
    return notebook


def stage_sources():
    """Write the notebooks, as nbdev processes them, and the docs pages to `STAGING_DIRECTORY`, with adapted links."""
    shutil.rmtree(STAGING_DIRECTORY, ignore_errors=True)
    subprocess.run([Path(sys.executable).with_name("nbdev-proc-nbs")], cwd=ROOT, check=True)
    shutil.copytree(ROOT / "docs", STAGING_DIRECTORY / "docs")
    for notebook in STAGING_DIRECTORY.glob("*.ipynb"):
        contents = json.loads(rewrite_links(notebook.read_text("utf-8")))
        notebook.write_text(json.dumps(prepare_notebook(contents, notebook.name)), "utf-8")
    for page in STAGING_DIRECTORY.glob("docs/*.md"):
        text = rewrite_links(page.read_text("utf-8"))
        for linked in re.findall(r"\]\(\.\./((?:examples|tests)/[^)]+)\)", text):
            (STAGING_DIRECTORY / linked).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / linked, STAGING_DIRECTORY / linked)
        page.write_text(text, "utf-8")


def remove_remote_scripts(site):
    """Quarto adds jQuery and RequireJS to any notebook with HTML output. Ours use neither."""
    script_pattern = re.compile(r"""<script[^>]*(src="https://[^>]*>|>define\('jquery').*?</script>""")
    for page in site.glob("*.html"):
        page.write_text(script_pattern.sub("", page.read_text("utf-8")), "utf-8")


class LinkParser(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links = set(), []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.ids.add(attributes.get("id"))
        self.links += [attributes[name] for name in ("href", "src") if attributes.get(name)]


def find_broken_links(site):
    """Yield (page, link) for each internal link whose file or anchor does not exist."""
    pages = {path.resolve(): LinkParser(path) for path in site.rglob("*.html")}
    for path, page in pages.items():
        for link in page.links:
            parts = urlsplit(link)
            target = (path.parent / unquote(parts.path)).resolve() if parts.path else path
            lacks_anchor = parts.fragment and target in pages and unquote(parts.fragment) not in pages[target].ids
            if not parts.scheme and (not target.exists() or lacks_anchor):
                yield path.name, link


def main():
    # nbdev-docs would try to install Quarto with sudo, so its two steps are run here instead.
    if not shutil.which("quarto"):
        sys.exit("`quarto` is not on the PATH; install it from https://quarto.org/docs/get-started/")
    stage_sources()
    subprocess.run(["quarto", "render", "--quiet"], cwd=STAGING_DIRECTORY, check=True)
    shutil.rmtree(SITE_DIRECTORY, ignore_errors=True)
    shutil.move(STAGING_DIRECTORY / "_docs", SITE_DIRECTORY)
    remove_remote_scripts(SITE_DIRECTORY)
    copy_tutorial(SITE_DIRECTORY / DOWNLOAD_PATH)
    if broken := [f"{page}: {link}" for page, link in find_broken_links(SITE_DIRECTORY)]:
        sys.exit("\n".join(["Broken links:", *broken]))
    print("Search does not work from a file: URL. Serve the site with this command, and open http://localhost:8000:")
    print(f"  python3 -m http.server --bind 127.0.0.1 --directory {SITE_DIRECTORY.name}")


if __name__ == "__main__":
    main()
