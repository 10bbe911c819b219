from datetime import timedelta

from memoryhub.models import Delivery


class Undelivered(Exception):
    def __init__(self, problem: Delivery.Problem, status: int | None = None, wait: timedelta = timedelta()) -> None:
        super().__init__(problem.value)
        self.problem, self.status, self.wait = problem, status, wait
