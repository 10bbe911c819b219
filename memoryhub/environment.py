"""Turns `MEMORYHUB_*` variables into settings, and names the one that is wrong."""

import os
import secrets
import string
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

import dj_database_url
from filelock import FileLock
from platformdirs import user_data_path
from pyrage import IdentityError, x25519

from memoryhub import limits
from memoryhub.errors import Unavailable

LONGEST_DATABASE_NAME = 63
SQLITE_OPTIONS = {
    # A deferred transaction that turns into a writer fails at once instead of waiting its turn.
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
}


@dataclass(frozen=True)
class EndpointSettings:
    url: str
    key: str = field(repr=False)
    embedding_model: str
    chat_model: str


@dataclass(frozen=True, kw_only=True)
class BucketSettings:
    endpoint: str
    name: str
    prefix: str
    region: str
    access_key: str = field(repr=False)
    secret_key: str = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class OidcSettings:
    issuer: str
    name: str
    client_id: str
    client_secret: str = field(repr=False)


def data_path() -> Path:
    folder = Path(os.environ.get("MEMORYHUB_DATA_DIR") or user_data_path("memoryhub", appauthor=False))
    return folder.expanduser().absolute()


def data_folder() -> Path:
    folder = data_path()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that already holds other things, such as a home folder, is not ours to lock.
        if not any(folder.iterdir()):
            folder.chmod(0o700)
    except OSError as error:
        raise _unusable(folder, error.strerror) from error
    if not os.access(folder, os.W_OK):
        raise _unusable(folder, "it is not writable")
    return folder


def secret_key(folder: Path) -> str:
    if given := os.environ.get("MEMORYHUB_SECRET_KEY"):
        return given
    path = folder / "secret.key"
    try:
        with FileLock(folder / "secret.lock"):
            path.touch(mode=0o600)
            if not path.read_text().strip():
                path.write_text(secrets.token_urlsafe(50))
            return path.read_text().strip()
    except OSError as error:
        raise _unusable(folder, error.strerror) from error


def database(folder: Path) -> dict[str, Any]:
    url = _url("MEMORYHUB_DATABASE_URL", "postgres", "postgresql")
    if url is None:
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": folder / "memoryhub.sqlite3",
            "OPTIONS": SQLITE_OPTIONS,
            "CONN_MAX_AGE": None,
        }
    config = postgresql(os.environ["MEMORYHUB_DATABASE_URL"], name="MEMORYHUB_DATABASE_URL")
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def postgresql(url: str, *, name: str) -> dict[str, Any]:
    """Django's settings for it. A refusal says `name` and leaves the URL out, since that may hold a password."""
    shape = f"{name} must look like postgres://USER:PASSWORD@HOST/DATABASE"
    try:
        parts, config = urlsplit(url), dj_database_url.parse(url)
    except ValueError:
        raise Unavailable(f"{shape}; percent-encode the password.") from None
    # An unescaped slash ends the host early, and connecting would then quote a part of the password.
    if parts.scheme not in ("postgres", "postgresql") or "@" in parts.path:
        raise Unavailable(f"{shape}; percent-encode the password.")
    if not 0 < len(config["NAME"]) <= LONGEST_DATABASE_NAME:
        raise Unavailable(f"{shape}; it names no database that PostgreSQL could have.")
    return {**config, "OPTIONS": {"connect_timeout": 5, **config.get("OPTIONS", {})}}


def redis_url() -> str | None:
    url = _url("MEMORYHUB_REDIS_URL", "redis", "rediss")
    return url.geturl() if url else None


def email() -> dict[str, Any]:
    """Django's mail settings. With no server, `EMAIL_HOST` is empty and nothing is sent."""
    url = _url("MEMORYHUB_EMAIL_URL", "smtp+tls", "smtps", "smtp")
    if url is None:
        return {"EMAIL_HOST": "", "EMAIL_BACKEND": "django.core.mail.backends.dummy.EmailBackend"}
    if not url.hostname:
        raise Unavailable("MEMORYHUB_EMAIL_URL names no server.")
    if "@" not in (sender := text("MEMORYHUB_EMAIL_FROM")):
        raise Unavailable("Set MEMORYHUB_EMAIL_FROM to the sender's address, together with MEMORYHUB_EMAIL_URL.")
    return {
        "DEFAULT_FROM_EMAIL": sender,
        "EMAIL_HOST": url.hostname,
        "EMAIL_PORT": url.port or {"smtp+tls": 587, "smtps": 465, "smtp": 25}[url.scheme],
        "EMAIL_HOST_USER": unquote(url.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(url.password or ""),
        "EMAIL_USE_TLS": url.scheme == "smtp+tls",
        "EMAIL_USE_SSL": url.scheme == "smtps",
        "EMAIL_TIMEOUT": 15,
    }


def public_url() -> SplitResult | None:
    return _url("MEMORYHUB_URL", "https", "http")


def proxy_count() -> int | None:
    """How many reverse proxies add to X-Forwarded-For. None if there may be some, and we were not told."""
    count = text("MEMORYHUB_PROXY_COUNT")
    if not count:
        return None if public_url() else 0
    if len(count) > 1 or count not in string.digits:
        raise Unavailable("MEMORYHUB_PROXY_COUNT must be the number of reverse proxies, from 0 to 9.")
    return int(count)


def requests_per_minute() -> int:
    return _number("MEMORYHUB_REQUESTS_PER_MINUTE", limits.REQUESTS_PER_MINUTE, zero="for no limit")


def pgvector_from() -> int:
    return _number("MEMORYHUB_PGVECTOR_FROM", 50_000, zero="to do without pgvector")


def log_format() -> str:
    name = text("MEMORYHUB_LOG_FORMAT", "text").lower()
    if name not in ("text", "json"):
        raise Unavailable("MEMORYHUB_LOG_FORMAT must be text or json.")
    return name


def metrics_token() -> str:
    token = text("MEMORYHUB_METRICS_TOKEN")
    if not (token.isascii() and token.isprintable()):
        raise Unavailable("MEMORYHUB_METRICS_TOKEN holds a character that no header can, such as a curly quote.")
    return token


def oidc() -> OidcSettings | None:
    url = _url("MEMORYHUB_OIDC_ISSUER", "https", "http")
    client_id, client_secret = text("MEMORYHUB_OIDC_CLIENT_ID"), text("MEMORYHUB_OIDC_CLIENT_SECRET")
    if not (url or client_id or client_secret):
        return None
    if not (url and client_id and client_secret):
        raise Unavailable("Set MEMORYHUB_OIDC_ISSUER together with MEMORYHUB_OIDC_CLIENT_ID and _CLIENT_SECRET.")
    issuer = url.geturl().strip().rstrip("/")
    if not url.hostname or "@" in url.netloc or url.query or url.fragment or len(issuer) > limits.LABEL:
        raise Unavailable("MEMORYHUB_OIDC_ISSUER must look like https://HOST or https://HOST/PATH.")
    # TLS is what proves that an ID token comes from the provider.
    if url.scheme == "http" and url.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise Unavailable("MEMORYHUB_OIDC_ISSUER must start with https://, unless it is on this machine.")
    name = text("MEMORYHUB_OIDC_NAME", url.hostname)
    return OidcSettings(issuer=issuer, name=name, client_id=client_id, client_secret=client_secret)


def model_folder() -> Path | None:
    folder = os.environ.get("MEMORYHUB_MODEL_DIR")
    return Path(folder).expanduser().absolute() if folder else None


def endpoint() -> EndpointSettings | None:
    url = _url("MEMORYHUB_ENDPOINT_URL", "https", "http")
    embedding_model, chat_model = text("MEMORYHUB_ENDPOINT_EMBEDDING_MODEL"), text("MEMORYHUB_ENDPOINT_CHAT_MODEL")
    if bool(url) != bool(embedding_model or chat_model):
        raise Unavailable("Set MEMORYHUB_ENDPOINT_URL together with MEMORYHUB_ENDPOINT_EMBEDDING_MODEL or _CHAT_MODEL.")
    key = text("MEMORYHUB_ENDPOINT_KEY")
    if not (key.isascii() and key.isprintable()):
        raise Unavailable("MEMORYHUB_ENDPOINT_KEY holds a character that no key has, such as a curly quote.")
    return EndpointSettings(url.geturl(), key, embedding_model, chat_model) if url else None


def endpoint_daily_pairs() -> int:
    return _number("MEMORYHUB_ENDPOINT_DAILY_PAIRS", 2_000, zero="to leave all judging to the local model")


def backup_key_file() -> Path | None:
    path = text("MEMORYHUB_BACKUP_KEY_FILE")
    return Path(path).expanduser().absolute() if path else None


def backup_keys() -> list[x25519.Identity]:
    """Read at each use, so that a key can be rotated beside a running server. The first one encrypts."""
    path = backup_key_file()
    if path is None:
        return []
    problem = f"Cannot use MEMORYHUB_BACKUP_KEY_FILE ({path})"
    try:
        lines = [line.strip() for line in path.read_text("utf-8-sig", errors="replace").splitlines()]
        keys = [x25519.Identity.from_str(line) for line in lines if line and not line.startswith("#")]
    except OSError as error:
        raise Unavailable(f"{problem}: {error.strerror}.") from error
    except IdentityError:
        raise Unavailable(f"{problem}: each line must be a comment or an AGE-SECRET-KEY-1… key.") from None
    if not keys:
        raise Unavailable(f"{problem}: it holds no key.")
    return keys


def backup_bucket() -> BucketSettings | None:
    url = _url("MEMORYHUB_BACKUP_S3_URL", "https", "http")
    access_key, secret_key = text("MEMORYHUB_BACKUP_S3_ACCESS_KEY"), text("MEMORYHUB_BACKUP_S3_SECRET_KEY")
    if not (url or access_key or secret_key):
        return None
    if not (url and access_key and secret_key):
        raise Unavailable("Set MEMORYHUB_BACKUP_S3_URL together with MEMORYHUB_BACKUP_S3_ACCESS_KEY and _SECRET_KEY.")
    name, _slash, folder = unquote(url.path).strip("/").partition("/")
    if not (url.hostname and name) or "@" in url.netloc or url.query:
        raise Unavailable("MEMORYHUB_BACKUP_S3_URL must look like https://HOST/BUCKET or https://HOST/BUCKET/FOLDER.")
    if not (access_key.isascii() and access_key.isprintable()):
        raise Unavailable("MEMORYHUB_BACKUP_S3_ACCESS_KEY holds a character that no key has, such as a curly quote.")
    return BucketSettings(
        endpoint=f"{url.scheme}://{url.netloc}",
        name=name,
        prefix=f"{folder}/" if folder else "",
        region=text("MEMORYHUB_BACKUP_S3_REGION", "us-east-1"),
        access_key=access_key,
        secret_key=secret_key,
    )


def text(variable: str, default: str = "") -> str:
    return os.environ.get(variable, "").strip() or default


def _number(variable: str, default: int, *, zero: str) -> int:
    value = text(variable, str(default))
    if len(value) > 9 or not value.isdecimal():
        raise Unavailable(f"{variable} must be a number of up to nine digits, or 0 {zero}.")
    return int(value)


def _url(variable: str, *schemes: str) -> SplitResult | None:
    value = os.environ.get(variable)
    if not value:
        return None
    # The messages leave the value out, since it may hold a password.
    try:
        url = urlsplit(value)
        _ = url.port
    except ValueError:
        raise Unavailable(f"{variable} has a bad host or port; percent-encode any password in it.") from None
    if url.scheme not in schemes:
        raise Unavailable(f"{variable} must start with {schemes[0]}://.")
    return url


def _unusable(folder: Path, cause: str | None) -> Unavailable:
    return Unavailable(f"Cannot use the data folder {folder}: {cause}. Set MEMORYHUB_DATA_DIR to a writable folder.")
