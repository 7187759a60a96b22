"""MkDocs hooks: add the pages at the repository's root, and check that the reference is whole."""

import inspect
import logging
import os
import re
from pathlib import Path

from mkdocs.structure.files import File

import rescp

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
ROOT_PAGES = {
    "README.md": "index.md",
    "CHANGELOG.md": "CHANGELOG.md",
    "CONTRIBUTING.md": "CONTRIBUTING.md",
}
SOURCES = {page: ROOT / name for name, page in ROOT_PAGES.items()}
# Code comes first, so that nothing inside it is taken for a link.
LINK = re.compile(
    r"```.*?```|`[^`\n]*`|\[(?P<text>[^\]]*)\]\((?!\w+:|#)(?P<path>[^)#]+)(?P<anchor>#[^)]*)?\)",
    re.DOTALL,
)

log = logging.getLogger("mkdocs.hooks.rescp")


def on_files(files, config):
    for page, source in SOURCES.items():
        files.append(File.generated(config, page, abs_src_path=str(source)))


def on_page_markdown(markdown, page, config, files):
    """Links are written to work in the repository. This makes them work in the site."""
    name = page.file.src_uri
    folder = SOURCES.get(name, DOCS / name).parent

    def moved(link):
        if link["path"] is None:
            return link[0]
        target = (folder / link["path"]).resolve()
        if not target.exists():
            log.warning("%s links to %s, which does not exist", name, link["path"])
            return link[0]
        in_repository, anchor = target.relative_to(ROOT).as_posix(), link["anchor"] or ""
        if in_repository in ROOT_PAGES:
            target = DOCS / ROOT_PAGES[in_repository]
        if target.is_relative_to(DOCS):
            path = Path(os.path.relpath(target, (DOCS / name).parent)).as_posix()
            return f"[{link['text']}]({path}{anchor})"
        if config.repo_url:
            return f"[{link['text']}]({config.repo_url}/blob/HEAD/{in_repository}{anchor})"
        return link["text"]

    return LINK.sub(moved, markdown)


def on_env(env, config, files):
    """A name with no docstring gets no heading, so it is missing too."""
    pages = [file.page for file in files.documentation_pages()]
    headings = set(re.findall(r'<h\d id="rescp\.([\w.]+)"', "".join(p.content for p in pages)))
    for name in *rescp.__all__, *rescp._LAZY:
        missing = [] if name in headings else [name]
        if inspect.isclass(kind := getattr(rescp, name)):
            owners = [base.__name__ for base in kind.__mro__]
            for member in set(dir(kind)) - set(dir(tuple)):
                if member[0] != "_" and headings.isdisjoint(f"{one}.{member}" for one in owners):
                    missing.append(f"{name}.{member}")
        for one in missing:
            log.warning("rescp.%s needs a docstring and a place in docs/reference", one)
