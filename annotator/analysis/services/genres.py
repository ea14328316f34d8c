"""Setting the genre of texts."""

from collections.abc import Collection

from annotator.analysis.models import Genre
from annotator.texts.models import Text


def set_genre(texts: Collection[Text], name: str) -> None:
    """Give `texts` the genre `name`, or restore their schemes' genres if it is empty.

    Call inside the transaction in which `lock_project` took the project's row lock.
    """
    Genre.objects.filter(text__in=texts).delete()
    if name:
        Genre.objects.bulk_create(Genre(text=text, name=name) for text in texts)
