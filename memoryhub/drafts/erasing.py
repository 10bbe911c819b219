from typing import Annotated

from memoryhub.drafts.base import Draft
from memoryhub.drafts.values import Label, Visible


class UserErasure(Draft):
    user_id: Annotated[Label, Visible]
