from memoryhub.models.base import Record


class Webhook(Record):
    pass


class Delivery(Record):
    pass
