"""Reads the `MEMORYHUB_*` variables. A refusal names the variable and never its value, which may hold a password."""

import os
import secrets
import sqlite3
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import unquote, urlsplit

import dj_database_url
from filelock import FileLock
from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from pyrage import IdentityError, x25519

from memoryhub import limits
from memoryhub.errors import Unavailable

LONGEST_DATABASE_NAME = 63
SQLITE_ENGINE = "memoryhub.core.sqlite3" if sqlite3.sqlite_version_info < (3, 51, 3) else "django.db.backends.sqlite3"
SQLITE_OPTIONS = {
    # A deferred transaction that turns into a writer fails at once instead of waiting its turn.
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
}
MAIL_PORTS = {"smtp+tls": 587, "smtps": 465, "smtp": 25}


def _url(*schemes: str) -> AfterValidator:
    def check(value: str) -> str:
        try:
            url = urlsplit(value)
            _ = url.port
        except ValueError:
            raise ValueError("Has a bad host or port; percent-encode any password in it") from None
        if value and url.scheme not in schemes:
            raise ValueError(f"Must start with {schemes[0]}://")
        return value

    return AfterValidator(check)


def _fits_a_header(value: str) -> str:
    if not (value.isascii() and value.isprintable()):
        raise ValueError("Holds a character that no key has, such as a curly quote")
    return value


WebAddress = Annotated[str, _url("https", "http")]
Key = Annotated[str, AfterValidator(_fits_a_header), Field(repr=False)]
Count = Annotated[int, Field(ge=0, lt=10**9)]
Location = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]


class Variables(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MEMORYHUB_", env_ignore_empty=True, str_strip_whitespace=True, frozen=True
    )

    SWITCHES: ClassVar[tuple[str, ...]] = ()
    """For an optional feature: the fields of which any one turns it on."""

    @classmethod
    def variable(cls, field: str) -> str:
        return cls.model_config["env_prefix"] + field.upper()

    @classmethod
    def read(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            faults = (one for one in error.errors() if one["type"] != "default_factory_not_called")
            raise Unavailable(" ".join(map(cls._describe, faults))) from None

    @classmethod
    def read_if_set(cls) -> Self | None:
        return cls.read() if any(os.environ.get(cls.variable(name), "").strip() for name in cls.SWITCHES) else None

    @classmethod
    def _describe(cls, error: Any) -> str:
        name = cls.variable(error["loc"][0] if error["loc"] else cls.SWITCHES[0])
        if error["type"] == "missing":
            required = (cls.variable(one) for one, field in cls.model_fields.items() if field.is_required())
            return f"{name} is not set. These go together: {', '.join(required)}."
        return f"{name}: {error['msg'].removeprefix('Value error, ')}."


class Paths(Variables):
    data_dir: Location = Field(default_factory=lambda: user_data_path("memoryhub", appauthor=False))
    model_dir: Location | None = None
    backup_key_file: Location | None = None


class HubSettings(Variables):
    database_url: Annotated[str, _url("postgres", "postgresql"), Field(repr=False)] = ""
    redis_url: Annotated[str, _url("redis", "rediss"), Field(repr=False)] = ""
    secret_key: str = Field(default="", repr=False)
    url: WebAddress = ""
    proxy_count: int | None = Field(default=None, ge=0, le=9)
    requests_per_minute: Count = limits.REQUESTS_PER_MINUTE
    pgvector_from: Count = 50_000
    embedding_model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    endpoint_daily_pairs: Count = 2_000
    log_format: Annotated[Literal["text", "json"], BeforeValidator(lambda name: name.strip().lower())] = "text"
    metrics_token: Key = ""

    @property
    def proxies(self) -> int | None:
        """How many reverse proxies add to X-Forwarded-For. None if there may be some, and we were not told."""
        return 0 if self.proxy_count is None and not self.url else self.proxy_count

    def database(self, folder: Path) -> dict[str, Any]:
        if self.database_url:
            config = postgresql(self.database_url, name="MEMORYHUB_DATABASE_URL")
            return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
        path = folder / "memoryhub.sqlite3"
        return {"ENGINE": SQLITE_ENGINE, "NAME": path, "OPTIONS": SQLITE_OPTIONS, "CONN_MAX_AGE": None}


class MailSettings(Variables):
    SWITCHES = ("email_url",)

    email_url: Annotated[str, _url(*MAIL_PORTS), Field(repr=False)]
    email_from: str = Field(pattern="@")

    @field_validator("email_url")
    @classmethod
    def _names_a_server(cls, url: str) -> str:
        if not urlsplit(url).hostname:
            raise ValueError("Names no server")
        return url

    def for_django(self) -> dict[str, Any]:
        url = urlsplit(self.email_url)
        return {
            "EMAIL_BACKEND": "django.core.mail.backends.smtp.EmailBackend",
            "DEFAULT_FROM_EMAIL": self.email_from,
            "EMAIL_HOST": url.hostname,
            "EMAIL_PORT": url.port or MAIL_PORTS[url.scheme],
            "EMAIL_HOST_USER": unquote(url.username or ""),
            "EMAIL_HOST_PASSWORD": unquote(url.password or ""),
            "EMAIL_USE_TLS": url.scheme == "smtp+tls",
            "EMAIL_USE_SSL": url.scheme == "smtps",
            "EMAIL_TIMEOUT": 15,
        }


class EndpointSettings(Variables):
    model_config = SettingsConfigDict(env_prefix="MEMORYHUB_ENDPOINT_")
    SWITCHES = ("url", "embedding_model", "chat_model")

    url: WebAddress
    key: Key = ""
    embedding_model: str = ""
    chat_model: str = ""

    @model_validator(mode="after")
    def _names_a_model(self) -> Self:
        if not (self.embedding_model or self.chat_model):
            raise ValueError("Set it together with MEMORYHUB_ENDPOINT_EMBEDDING_MODEL or _CHAT_MODEL")
        return self


class OidcSettings(Variables):
    model_config = SettingsConfigDict(env_prefix="MEMORYHUB_OIDC_")
    SWITCHES = ("issuer", "client_id", "client_secret")

    issuer: WebAddress = Field(max_length=limits.LABEL)
    client_id: str
    client_secret: str = Field(repr=False)
    name: str = Field(default_factory=lambda fields: urlsplit(fields.get("issuer", "")).hostname or "")

    @field_validator("issuer")
    @classmethod
    def _is_secure(cls, issuer: str) -> str:
        url = urlsplit(issuer)
        if not url.hostname or "@" in url.netloc or url.query or url.fragment:
            raise ValueError("Must look like https://HOST or https://HOST/PATH")
        # TLS is what proves that an ID token comes from the provider.
        if url.scheme == "http" and url.hostname not in ("localhost", "127.0.0.1", "::1"):
            raise ValueError("Must start with https://, unless it is on this machine")
        return url.geturl().rstrip("/")


class BucketSettings(Variables):
    model_config = SettingsConfigDict(env_prefix="MEMORYHUB_BACKUP_S3_")
    SWITCHES = ("url", "access_key", "secret_key")

    url: WebAddress
    access_key: Key
    secret_key: str = Field(repr=False)
    region: str = "us-east-1"

    @field_validator("url")
    @classmethod
    def _names_a_bucket(cls, address: str) -> str:
        url = urlsplit(address)
        if not (url.hostname and url.path.strip("/")) or "@" in url.netloc or url.query:
            raise ValueError("Must look like https://HOST/BUCKET or https://HOST/BUCKET/FOLDER")
        return address

    @property
    def address(self) -> str:
        return f"{self.endpoint}/{self._path}".rstrip("/")

    @property
    def endpoint(self) -> str:
        return urlsplit(self.url)._replace(path="", fragment="").geturl()

    @property
    def name(self) -> str:
        return self._path.partition("/")[0]

    @property
    def prefix(self) -> str:
        return self._path.partition("/")[2]

    @property
    def _path(self) -> str:
        return unquote(urlsplit(self.url).path).strip("/") + "/"


def data_path() -> Path:
    return Paths.read().data_dir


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


def stored_secret_key(folder: Path) -> str:
    path = folder / "secret.key"
    try:
        with FileLock(folder / "secret.lock"):
            path.touch(mode=0o600)
            if not path.read_text().strip():
                path.write_text(secrets.token_urlsafe(50))
            return path.read_text().strip()
    except OSError as error:
        raise _unusable(folder, error.strerror) from error


def postgresql(url: str, *, name: str) -> dict[str, Any]:
    """Django's settings for it. A refusal calls it by `name`."""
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


def backup_keys() -> list[x25519.Identity]:
    """Read at each use, so that a key can be rotated beside a running server. The first one encrypts."""
    path = Paths.read().backup_key_file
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


def _unusable(folder: Path, cause: str | None) -> Unavailable:
    return Unavailable(f"Cannot use the data folder {folder}: {cause}. Set MEMORYHUB_DATA_DIR to a writable folder.")
