"""Speakers that are roles, not names."""

USERS = frozenset({"user", "human", "customer", "用户", "用戶", "使用者", "客户", "客戶"})
NOT_USERS = frozenset(
    {"assistant", "agent", "ai", "bot", "model", "system", "developer", "tool", "function", "助手", "助理", "客服"}
)
