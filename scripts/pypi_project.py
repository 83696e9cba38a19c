"""For scripts/corpus: fetches a project's newest sdist, and compares the wheels made of it with the official ones.

pypi_project.py fetch NAME FOLDER     unpacks the sdist into FOLDER, and prints its version
pypi_project.py compare NAME FOLDER   prints cells of a table for the wheels in FOLDER, and the details to stderr

It asks the index that pip would. Run it with a Python that has pip and packaging.
"""

import email
import html
import io
import os
import re
import subprocess
import sys
import urllib.parse
import urllib.request
import zipfile
from pathlib import Path
from typing import Dict, Set, Tuple

from packaging.utils import parse_sdist_filename, parse_wheel_filename
from pip._internal.models.index import PyPI


def files_of(name: str) -> Dict[str, str]:
    page = f"{os.environ.get('PIP_INDEX_URL', PyPI.simple_url).rstrip('/')}/{name}/"
    links = re.findall(r'<a [^>]*?href="([^"]+)"([^>]*)>([^<]+)<', download(page).decode())
    return {
        file.strip(): urllib.parse.urljoin(page, html.unescape(link))
        for link, attributes, file in links
        if "data-yanked" not in attributes
    }


def download(url: str) -> bytes:
    with urllib.request.urlopen(url, timeout=300) as reply:
        return bytes(reply.read())


def fetch(name: str, folder: str) -> None:
    sdists = {}
    for file, url in files_of(name).items():
        if re.search(r"-\d+(\.\d+)*(\.post\d+)?\.tar\.gz$", file):
            sdists[parse_sdist_filename(file)[1]] = url
    newest = max(sdists)
    tar = ["tar", "-xz", "-C", folder, "--strip-components=1", "--no-same-owner"]
    subprocess.run(tar, input=download(sdists[newest]), check=True)
    print(newest)


def python_tags(wheel: str) -> str:
    return "-".join(wheel.split("-")[-3:-1])


def content_of(wheel: bytes) -> Tuple[Set[str], Set[str]]:
    """Returns its files, without the hashes in the names of bundled libraries, and its metadata."""
    archive = zipfile.ZipFile(io.BytesIO(wheel))
    names = [name for name in archive.namelist() if not name.endswith("/")]
    metadata = email.message_from_bytes(archive.read(next(n for n in names if n.endswith(".dist-info/METADATA"))))
    fields = {f"{key}: {value}" for key, value in metadata.items()} | {str(metadata.get_payload()).strip()}
    return {re.sub(r"-[0-9a-f]{8}\.", ".", name) for name in names}, fields


def compare(name: str, folder: str) -> None:
    ours = sorted(Path(folder).glob("*.whl"))
    version = parse_wheel_filename(ours[0].name)[1]
    official = {
        file: url
        for file, url in files_of(name).items()
        if re.search(f"manylinux.*{os.uname().machine}.*whl$", file) and parse_wheel_filename(file)[1] == version
    }
    by_tags = {python_tags(file): file for file in official}
    # A Python that the project has no wheel for has nothing to agree with.
    is_for_all = any("abi3" in tags or tags.startswith("py") for tags in by_tags)
    compared = same_tags = same_name = same_files = same_metadata = 0
    for wheel in ours:
        tags = python_tags(wheel.name)
        if tags not in by_tags and re.fullmatch(r"(cp\d+)-\1" + ("t" if is_for_all else "t?"), tags):
            print(f"{wheel.name}: the project has no wheel for this Python", file=sys.stderr)
            continue
        compared += 1
        if tags not in by_tags:
            print(f"{wheel.name}: the project has {', '.join(by_tags)}", file=sys.stderr)
            continue
        files, metadata = content_of(wheel.read_bytes())
        their_files, their_metadata = content_of(download(official[by_tags[tags]]))
        same_tags += 1
        same_name += wheel.name == by_tags[tags]
        same_files += files == their_files
        same_metadata += metadata == their_metadata
        print(f"{wheel.name} against {by_tags[tags]}", file=sys.stderr)
        for sign, lines in (("+", files - their_files), ("-", their_files - files)):
            print("".join(f"  {sign} {line}\n" for line in sorted(lines)), end="", file=sys.stderr)
        for sign, lines in (("+", metadata - their_metadata), ("-", their_metadata - metadata)):
            print("".join(f"  {sign} {line[:100]!r}\n" for line in sorted(lines)), end="", file=sys.stderr)
    tags_cell = f"{same_tags} of {compared}" if 0 < same_tags == compared else f"**{same_tags} of {compared}**"
    print(f"{len(ours)} | {tags_cell} | {same_name} | {same_files} | {same_metadata}")


if __name__ == "__main__":
    {"fetch": fetch, "compare": compare}[sys.argv[1]](*sys.argv[2:])
