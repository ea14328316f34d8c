from django.db import models


class FormSubmission(models.Model):
    """A form submission that changed stored data. It is committed together with the first change."""

    is_cache = True

    # An HMAC of the form's CSRF token, URL, fields and files.
    key = models.CharField(max_length=64, primary_key=True)
    # Identifies the request that ran the view, among its duplicates.
    request_id = models.UUIDField()
    user_id = models.BigIntegerField(null=True, db_index=True)
    created_at = models.DateTimeField(auto_now_add=True)
    completed_at = models.DateTimeField(null=True, db_index=True)
    # An annotator.site.idempotency.SubmissionOutcome, encrypted with a key that only the request's content
    # gives.
    encrypted_outcome = models.BinaryField(null=True)

    def __str__(self) -> str:
        return self.key
