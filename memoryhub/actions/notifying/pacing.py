"""When a recipient may be told of waiting proposals."""

from datetime import UTC, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from memoryhub.models import Delivery, User
from memoryhub.models.notifications import Recipient

MORNING, EVENING = time(8), time(18)
BETWEEN_POSTS = timedelta(hours=1)
# A change of time zone can bring the next day early.
BETWEEN_DIGESTS = timedelta(hours=12)


def may_hear_of_proposals(recipient: Recipient, last: Delivery | None, now: datetime) -> bool:
    told_at = (last.finished_at or last.created_at) if last else None
    if not isinstance(recipient, User):
        return told_at is None or now - told_at >= BETWEEN_POSTS
    if in_the_daytime(recipient, now) != now:
        return False
    zone = zone_of(recipient)
    return told_at is None or (
        told_at.astimezone(zone).date() < now.astimezone(zone).date() and now - told_at >= BETWEEN_DIGESTS
    )


def in_the_daytime(user: User, moment: datetime) -> datetime:
    """The moment itself, or the morning after it."""
    local = moment.astimezone(zone_of(user))
    if MORNING <= local.time() < EVENING:
        return moment
    day = local.date() + timedelta(days=local.time() >= EVENING)
    return datetime.combine(day, MORNING, local.tzinfo)


def zone_of(user: User) -> tzinfo:
    try:
        return ZoneInfo(user.time_zone) if user.time_zone else UTC
    except (ZoneInfoNotFoundError, ValueError):
        return UTC
