"""common_paths.xml: where a document's files are."""

import posixpath
import re

from lxml import etree
from msgspec import Struct

from corpus import limits
from corpus.errors import InputError
from corpus.formats.mmax2.source import LevelSource
from corpus.formats.xml import parse_xml, serialize_xml

COMMON_PATHS = "common_paths.xml"

# The directories of an export, which follow MMAX2's convention.
DIRECTORIES = {
    "basedata": "Basedata/",
    "markable": "Markables/",
    "scheme": "Schemes/",
    "style": "Styles/",
    "customization": "Customizations/",
}


class CorpusLayout(Struct, kw_only=True):
    prefixes: dict[str, str]
    levels: dict[str, LevelSource]
    stylesheets: list[str] = []
    user_switches: list[dict[str, str]] = []

    def resolve_path(self, directory: str, kind: str, name: str) -> str:
        """Resolve `name` as MMAX2 does: append it to the prefix of `kind`, relative to `directory`."""
        return posixpath.join(directory, (self.prefixes.get(kind, "") + name).replace("\\", "/"))


def read_layout(content: bytes, file: str) -> CorpusLayout:
    root = parse_xml(content, file)
    if etree.QName(root).localname != "common_paths":
        raise InputError("the root element is not <common_paths>", file=file, line=root.sourceline)
    levels: dict[str, LevelSource] = {}
    for element in root.iter("{*}level"):
        name, pattern = element.get("name", "").strip(), (element.text or "").strip()
        check_level_name(name, file, element.sourceline)
        if not pattern:
            raise InputError("a <level> needs a markable file", file=file, line=element.sourceline)
        if name in levels:
            raise InputError(f"the level {name!r} is listed twice", file=file, line=element.sourceline)
        levels[name] = LevelSource(settings=dict(element.items()), pattern=pattern)
    check_level_count(len(levels), file)
    return CorpusLayout(
        prefixes={kind: root.findtext(f".//{{*}}{kind}_path", "").strip() for kind in DIRECTORIES},
        levels=levels,
        stylesheets=[
            name for element in root.iter("{*}stylesheet") if (name := (element.text or "").strip())
        ],
        user_switches=[dict(element.items()) for element in root.iter("{*}user_switch")],
    )


def check_level_name(name: str, file: str, line: int | None = None) -> None:
    if not re.fullmatch(rf"""[^'":;\s][^'":;\x00-\x1f]{{0,{limits.NAME_LENGTH - 1}}}""", name):
        cause = f"a level needs a name of at most {limits.NAME_LENGTH} characters"
        raise InputError(
            f"{cause}, without quotes, colons or semicolons, not {name[:40]!r}", file=file, line=line
        )


def check_level_count(count: int, file: str) -> None:
    if not 0 < count <= limits.LEVELS:
        raise InputError(f"a document must have from 1 to {limits.LEVELS} levels, not {count}", file=file)


def write_layout(layout: CorpusLayout) -> bytes:
    root = etree.Element("common_paths")
    for kind, prefix in layout.prefixes.items():
        etree.SubElement(root, f"{kind}_path").text = prefix
    views = etree.SubElement(root, "views")
    for name in layout.stylesheets:
        etree.SubElement(views, "stylesheet").text = name
    annotations = etree.SubElement(root, "annotations")
    for level in layout.levels.values():
        etree.SubElement(annotations, "level", dict(sorted(level.settings.items()))).text = level.pattern
    if layout.user_switches:
        switches = etree.SubElement(root, "user_switches")
        for switch in layout.user_switches:
            etree.SubElement(switches, "user_switch", switch)
    return serialize_xml(root)
