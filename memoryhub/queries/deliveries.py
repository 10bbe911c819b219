"""The webhooks, and how the latest messages fared."""

from dataclasses import dataclass
from uuid import UUID

from django.db.models import Prefetch
from django.utils.translation import gettext as _

from memoryhub import access
from memoryhub.access import Actor
from memoryhub.errors import NotFound
from memoryhub.models import Delivery, User, Webhook, Workspace
from memoryhub.models.notifications import Recipient

SHOWN = 5


@dataclass(frozen=True)
class WebhookState:
    """Without the address and the secret."""

    id: UUID
    name: str
    is_gone: bool
    deliveries: list[Delivery]

    @property
    def expects_answer(self) -> bool:
        return any(one.state == Delivery.State.PENDING and not one.problem for one in self.deliveries)


def webhook_states(actor: Actor) -> list[WebhookState]:
    access.require_admin(actor)
    latest = Prefetch("deliveries", Delivery.objects.order_by("-created_at", "-id")[:SHOWN], to_attr="latest")
    webhooks = actor.workspace.webhooks.only("name", "is_gone", "workspace").prefetch_related(latest)
    return [WebhookState(webhook.id, webhook.name, webhook.is_gone, webhook.latest) for webhook in webhooks]


def get_webhook(owner: User, workspace: Workspace, webhook_id: UUID) -> Webhook:
    access.owner_as_author(owner)
    webhook = workspace.webhooks.filter(pk=webhook_id).first()
    if webhook is None:
        raise NotFound(_("No such webhook."))
    return webhook


def latest_deliveries(recipient: Recipient) -> list[Delivery]:
    return list(Delivery.objects.to(recipient).order_by("-created_at", "-id")[:SHOWN])


def last_delivery(recipient: Recipient, topic: str) -> Delivery | None:
    return Delivery.objects.to(recipient).filter(topic=topic).order_by("number").last()
