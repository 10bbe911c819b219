from memoryhub.models.base import Attributed


class Restore(Attributed):
    pass
