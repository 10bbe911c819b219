from django.db import models


class Download(models.Model):
    """How fetching a model is going, for the pages to show. There is no row once all is well."""

    name = models.CharField(primary_key=True, max_length=200)
    share_done = models.FloatField(default=0.0)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name
