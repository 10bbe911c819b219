from django.db import models


class ModelReport(models.Model):
    """What the workers have to say of a model, for the pages to show. There is no row while all is well."""

    name = models.TextField(primary_key=True)
    share_done = models.FloatField(default=0.0, help_text="Of its download.")
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name
