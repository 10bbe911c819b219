"""The digest and the webhooks."""
