"""The inputs and results of the raw-text readers."""

from msgspec import Struct

from corpus.errors import InputError


class RawSource(Struct, frozen=True):
    """A file or a pasted text. An empty `language` or `encoding` is detected."""

    file: str
    content: bytes
    language: str = ""
    encoding: str = ""
    # The language comes from the file's name, not from the user.
    is_language_inferred: bool = False


class RawReadOptions(Struct, frozen=True, kw_only=True):
    # One sentence a line, cue or cell.
    segmented: bool = False
    # Spaces alone separate tokens.
    tokenized: bool = False
    # Line i translates line i.
    aligned: bool = False
    # Tags such as "en" or "pt-BR". They name `columns` or the columns of a table without a header, or
    # they pick from a table, a TMX file, segment markup or a zip.
    languages: tuple[str, ...] = ()
    # The columns of a table to import, each as a number from 1, a heading or a letter.
    columns: tuple[str, ...] = ()
    # Whether a table has a header row. None detects it.
    header: bool | None = None
    # Accept languages that the text contradicts.
    trust_languages: bool = False


class LanguageVersion(Struct, frozen=True, kw_only=True):
    """A text in one language, before it is split into sentences."""

    language: str
    file: str
    # Empty where the format itself declares it.
    encoding: str
    # How the file was understood, in words for the user.
    layout: str
    # Lists of non-empty pieces. No sentence crosses from one piece to the next.
    paragraphs: list[list[str]]
    # For each piece, a number that it shares with its translations. None if they are not known.
    rows: list[int] | None = None
    # The language comes from a heading or a file's name, not from the user.
    is_language_inferred: bool = False

    @property
    def pieces(self) -> list[str]:
        return [piece for paragraph in self.paragraphs for piece in paragraph]


def build_sample(pieces: list[str], length: int = 3000) -> str:
    """Return text from across `pieces`, so that a foreign title or preface weighs little."""
    selection = pieces[:: len(pieces) // 30 + 1]
    return " ".join(piece[: length // len(selection)] for piece in selection)


class TableLayout(Struct, kw_only=True):
    """How a table was understood, for choosing its columns."""

    file: str
    column_count: int
    # Empty if the table has no header.
    header: list[str]
    # The first rows below the header.
    rows: list[list[str]]
    # The language tag of each chosen column, by its index.
    languages: dict[int, str] = {}


class RawText(Struct, frozen=True):
    name: str
    versions: list[LanguageVersion]


class RawReadResult(Struct):
    texts: list[RawText] = []
    # One for each text that could not be read. Nothing of such a text is in `texts`.
    problems: list[InputError] = []
    # What was left out or looks doubtful.
    notes: list[str] = []
    # Every table that was found, including those in `problems`.
    tables: list[TableLayout] = []
    used_names: set[str] = set()
