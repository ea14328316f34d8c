from django.db import models

from annotator.projects.models import Project

# Increment this when corpus.assist changes its features or its rule-based scores.
MODEL_FORMAT = 2


class StoredModel(models.Model):
    """A trained model for one language of a project. The worker can always retrain it."""

    is_cache = True

    project = models.ForeignKey(Project, models.CASCADE, related_name="assist_models")
    language = models.CharField(max_length=8)
    # The `MODEL_FORMAT` of the features that the weights were trained for.
    format = models.PositiveSmallIntegerField()
    # A digest of the training annotations.
    key = models.CharField(max_length=64)
    # The id of each training document, paired with each digest that its tokens have had.
    learned_from = models.JSONField()
    # A corpus.assist.model.SuggestionModel as MessagePack.
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"model {self.pk} ({self.language})"
