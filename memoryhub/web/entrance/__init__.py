"""The ways in: password, second factor, OpenID Connect and password reset. allauth does the checking."""
