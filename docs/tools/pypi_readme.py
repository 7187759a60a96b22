"""Makes a README's relative links absolute, in place, because PyPI does not resolve them.

The release workflow runs this before it builds the sdist, from which the wheels are built.
"""

import argparse
import re
from pathlib import Path

# Code comes first, so that nothing inside it is taken for a link.
LINK = re.compile(
    r"```.*?```|`[^`\n]*`|(?P<label>!?\[[^\]]*\])\((?!\w+:|#)(?P<path>[^)]+)\)", re.DOTALL
)


def with_absolute_links(text: str, repository: str, commit: str) -> str:
    def absolute(link: re.Match[str]) -> str:
        if link["path"] is None:
            return link[0]
        view = "raw" if link["label"].startswith("!") else "blob"
        return f"{link['label']}({repository}/{view}/{commit}/{link['path']})"

    return LINK.sub(absolute, text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readme", type=Path)
    parser.add_argument("repository", help="its address on GitHub")
    parser.add_argument("commit", help="whose files the links show")
    args = parser.parse_args()
    text = with_absolute_links(args.readme.read_text("utf-8"), args.repository, args.commit)
    args.readme.write_text(text, "utf-8")
