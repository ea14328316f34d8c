"""Parsing untrusted XML, and serializing XML."""

import re

from lxml import etree

from corpus import limits
from corpus.errors import InputError
from corpus.formats.encoding import build_decode_error, contains_utf8

Element = etree._Element

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_DECLARED_ENCODING = re.compile(rb"""(?:\xef\xbb\xbf)?<\?xml[^<>]*encoding\s*=\s*["']([\w.-]+)""")


def parse_xml(content: bytes, file: str) -> Element:
    """Return the root element. No DTD, entity or network address is ever loaded."""
    # Counted before parsing, since each takes some forty times its size in memory.
    if content.count(b"<") + content.count(b"=") > limits.XML_NODES:
        raise InputError(f"an XML file may have at most {limits.XML_NODES:,} tags and attributes", file=file)
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        _check_declared_encoding(content, file)
        raise InputError(_describe_error(error, content), file=file, line=error.lineno) from error
    # An unresolved entity would be dropped from the text silently.
    if undefined := parser.error_log.filter_types([etree.ErrorTypes.WAR_UNDECLARED_ENTITY]):
        raise InputError(_describe_entity(undefined[0].message), file=file, line=undefined[0].line)
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise InputError("entity declarations are not read; write the characters themselves", file=file)
    return root


def count_start_tags(content: bytes, name: str) -> int:
    """Return how many `name` elements have attributes, without the memory that parsing `content` takes."""
    return sum(content.count(f"<{name}{space}".encode()) for space in " \t\r\n")


def get_declared_encoding(content: bytes) -> str:
    """Return the encoding in the XML declaration. It is empty if there is none, and in UTF-16 bytes."""
    declaration = _DECLARED_ENCODING.match(content)
    return declaration[1].decode() if declaration else ""


def check_not_mojibake(content: bytes, file: str) -> None:
    """Refuse UTF-8 under the declaration of a legacy encoding, which an XML parser accepts."""
    if (declared := get_declared_encoding(content)) and contains_utf8(content, declared):
        raise _build_declaration_error(declared, file)


def _build_declaration_error(declared: str, file: str) -> InputError:
    cause = f'the first line says encoding="{declared}", but the file was saved in another encoding'
    return InputError(f'{cause}; save it as UTF-8, and write encoding="UTF-8" there', file=file, line=1)


def _check_declared_encoding(content: bytes, file: str) -> None:
    declared = get_declared_encoding(content)
    if declared.lower().startswith(("utf-16", "utf16", "utf-32", "unicode")):
        raise _build_declaration_error(declared, file)
    if declared.lower() in ("", "utf-8") and b"\0" not in content[:4]:
        try:
            content.decode()
        except UnicodeDecodeError as error:
            raise build_decode_error(error, file, "utf-8") from error


def _describe_entity(message: str) -> str:
    return f"{message.partition(', line')[0].strip()}; in place of an entity, write the character itself"


def _describe_error(error: etree.XMLSyntaxError, content: bytes) -> str:
    if not content.strip():
        return "the file is empty"
    if re.search(rb"^<{7} ", content, re.MULTILINE):
        return "the file holds merge-conflict markers (<<<<<<<)"
    if "Excessive depth" in error.msg:
        return f"XML may be nested at most {limits.XML_DEPTH} deep"
    if "EntityRef" in error.msg:
        return "a bare & is not allowed in XML; write &amp;"
    if character := re.search(r"(?:xmlChar|invalid Char) value (\d+)|Char (0x\w+) out of", error.msg):
        code = int(character[1] or character[2], 0)
        return (
            f"the text holds the control character U+{code:04X} (&#x{code:X};), which XML does not allow; "
            "delete it, or replace it with a space or a hyphen"
        )
    if error.code == etree.ErrorTypes.ERR_UNDECLARED_ENTITY:
        return _describe_entity(error.msg)
    if "attribute name" in error.msg:
        return "a tag is damaged: check its quotes, and retype any no-break space in it"
    if "declaration allowed only at the start" in error.msg:
        return "<?xml must be at the very start of the file; delete what is before it, or split joined files"
    if error.code == etree.ErrorTypes.ERR_INVALID_ENCODING:
        return "the bytes are not in the encoding that the XML declaration names (UTF-8 if it names none)"
    return f"ill-formed XML: {re.sub(r', line [0-9]+, column [0-9]+$', '', error.msg).strip()}"


def serialize_xml(root: Element, doctype: str | None = None) -> bytes:
    """Return `root` as UTF-8, with one element per line."""
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True, doctype=doctype)
