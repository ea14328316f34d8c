"""The enumerations that describe an annotation."""

from django.db import models


class Kind(models.TextChoices):
    START = "start", "starting point"
    PERSON = "person", "annotator's"
    GOLD = "gold", "gold"


class Baseline(models.TextChoices):
    """What an annotation's markables were before its first edit."""

    COPY = "copy", "a copy of the starting point"
    # Imported work, a labelled corpus, or gold from finished work that needed no decision.
    WHOLE = "whole", "whole"
    PARTIAL = "partial", "partial"
    MERGED = "merged", "merged, with decisions to make"


class Status(models.TextChoices):
    """Computed by `annotator.annotations.querysets.build_status_expression`, and never stored."""

    STARTING_POINT = "starting_point", "starting point"
    LABELLED_CORPUS = "labelled_corpus", "imported corpus"
    NOT_BEGUN = "not_begun", "not begun"
    PRACTICE = "practice", "practice"
    SET_ASIDE = "set_aside", "set aside"
    REMOVED = "removed", "by a former member"
    IN_PROGRESS = "in_progress", "in progress"
    IMPORTED = "imported", "imported"
    FINISHED = "finished", "finished"
    UNFINISHED_GOLD = "unfinished_gold", "adjudication not finished"
    GOLD = "gold", "gold"
