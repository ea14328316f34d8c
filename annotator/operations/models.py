from django.db import models


class LatestBackup(models.Model):
    """When a worker wrote the newest daily backup. Web processes may not see that worker's disk."""

    is_cache = True

    created_at = models.DateTimeField(primary_key=True)

    def __str__(self) -> str:
        return f"backup of {self.created_at}"
