"""The four things that people review. The API and the policy know a proposal by its finer kind."""

from django.db import models
from django.db.models import Q
from django.utils.translation import pgettext_lazy

from memoryhub.vocabulary import ProposalKind


class Category(models.TextChoices):
    NEW = "new", pgettext_lazy("category", "New")
    CHANGED = "changed", pgettext_lazy("category", "Changed")
    DUPLICATE = "duplicate", pgettext_lazy("category", "Duplicate")
    CLEANUP = "cleanup", pgettext_lazy("category", "Clean-up")


BY_KIND: dict[str, Category] = {
    ProposalKind.ADMIT: Category.NEW,
    ProposalKind.QUESTION: Category.NEW,
    ProposalKind.CONFLICT: Category.CHANGED,
    ProposalKind.CHALLENGE: Category.CHANGED,
    ProposalKind.PROMOTE: Category.CHANGED,
    ProposalKind.MERGE: Category.DUPLICATE,
    ProposalKind.EXPIRE: Category.CLEANUP,
    ProposalKind.PRUNE: Category.CLEANUP,
    ProposalKind.DEMOTE: Category.CLEANUP,
    ProposalKind.RETENTION: Category.CLEANUP,
    ProposalKind.REMOVAL: Category.CLEANUP,
}
# A held edit or deletion is an `admit` too, though it brings nothing new. The keys are its rules.
BY_HOLD = {"edit": Category.CHANGED, "delete": Category.CLEANUP}


def category_of(kind: str, rule: str) -> Category:
    return BY_HOLD[rule] if kind == ProposalKind.ADMIT and rule in BY_HOLD else BY_KIND[kind]


def in_category(category: Category) -> Q:
    """`category_of`, as a condition on proposals."""
    kinds = [kind for kind, its in BY_KIND.items() if its == category]
    holds = [rule for rule, its in BY_HOLD.items() if its == category]
    goes_by_hold = Q(kind=ProposalKind.ADMIT, rule__in=list(BY_HOLD))
    return (Q(kind__in=kinds) & ~goes_by_hold) | Q(kind=ProposalKind.ADMIT, rule__in=holds)
