from django.db import models

from annotator.annotations.models import Annotation
from annotator.texts.models import Document


class StoredTally(models.Model):
    """The cached agreement counts of one document. See `DocumentCache`."""

    is_cache = True

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="+")
    key = models.CharField(max_length=64)
    # A corpus.agreement.tally.Tally as MessagePack.
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"tally of document {self.pk}"


class Adjudication(models.Model):
    """The sources of a gold annotation. The lead's decisions are markables of the gold itself."""

    gold = models.OneToOneField(Annotation, models.CASCADE, related_name="adjudication")
    sources = models.ManyToManyField(Annotation, related_name="adjudications")
    # The gold markable's id by digest, for each item that all sources initially agreed on.
    merged = models.JSONField(default=dict)
    # False from an upgrade until `verify_finished_gold` has run: release 0.1.0 finished undecided gold.
    is_verified = models.BooleanField(default=True)

    def __str__(self) -> str:
        return f"adjudication {self.pk}"
