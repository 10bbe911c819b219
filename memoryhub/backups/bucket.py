"""A folder in an S3-compatible bucket. boto is imported on first use, since most installations never need it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from memoryhub.core.disk import checksum_of
from memoryhub.environment import BucketSettings
from memoryhub.errors import Unavailable
from memoryhub.proxies import is_on_this_machine

ATTEMPTS = 2
_CHUNK_BYTES = 1 << 20


class Bucket:
    def __init__(self, settings: BucketSettings) -> None:
        self._settings = settings

    @property
    def address(self) -> str:
        return self._settings.address

    def names(self) -> set[str]:
        prefix = self._settings.prefix
        with self._explained(_("Cannot list the copies (bucket %(bucket)s): %(cause)s.")):
            pages = self._client.get_paginator("list_objects_v2").paginate(
                Bucket=self._settings.name, Prefix=prefix, Delimiter="/"
            )
            return {item["Key"].removeprefix(prefix) for page in pages for item in page.get("Contents", [])}

    def put(self, name: str, path: Path) -> None:
        found = hashlib.sha256()
        with self._explained(_("Cannot copy %(name)s (bucket %(bucket)s): %(cause)s."), name):
            self._client.upload_file(str(path), **self._object(name))
            with closing(self._client.get_object(**self._object(name))["Body"]) as body:
                for chunk in body.iter_chunks(_CHUNK_BYTES):
                    found.update(chunk)
            if found.hexdigest() != checksum_of(path):
                message = _("The copy of %(name)s in the bucket %(bucket)s reads back differently.")
                raise Unavailable(message % {"name": name, "bucket": self._settings.name})

    def fetch(self, name: str, path: Path) -> bool:
        with self._explained(_("Cannot read %(name)s (bucket %(bucket)s): %(cause)s."), name):
            try:
                body = self._client.get_object(**self._object(name))["Body"]
            except self._client.exceptions.NoSuchKey:
                return False
            with closing(body), path.open("wb") as file:
                file.writelines(body.iter_chunks(_CHUNK_BYTES))
            return True

    def remove(self, name: str) -> None:
        with self._explained(_("Cannot remove %(name)s (bucket %(bucket)s): %(cause)s."), name):
            self._client.delete_object(**self._object(name))

    def _object(self, name: str) -> dict[str, str]:
        return {"Bucket": self._settings.name, "Key": self._settings.prefix + name}

    @cached_property
    def _client(self) -> Any:
        """Goes by our settings alone: no profile, shared file, credential chain or instance metadata."""
        import boto3
        from botocore.config import Config
        from botocore.credentials import CredentialResolver
        from botocore.session import Session

        fixed = {"profile": None, "config_file": os.devnull, "credentials_file": os.devnull, "csm_enabled": False}
        session = Session(session_vars={name: (None, None, value, None) for name, value in fixed.items()})
        session.register_component("credential_provider", CredentialResolver(providers=[]))
        config = Config(
            # In the mode "auto", boto asks the instance metadata for its region.
            defaults_mode="legacy",
            connect_timeout=5,
            proxies={} if is_on_this_machine(self._settings.endpoint) else None,
            read_timeout=60,
            retries={"mode": "standard", "total_max_attempts": ATTEMPTS},
            s3={"addressing_style": "path"},
            # Many servers do not know AWS's newer checksums, and reading back proves more.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        return boto3.Session(botocore_session=session).client(
            "s3",
            endpoint_url=self._settings.endpoint,
            region_name=self._settings.region,
            aws_access_key_id=self._settings.access_key,
            aws_secret_access_key=self._settings.secret_key,
            config=config,
        )

    @contextmanager
    def _explained(self, message: str, name: str = "") -> Iterator[None]:
        from boto3.exceptions import Boto3Error
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except (Boto3Error, BotoCoreError, ClientError, OSError, ValueError) as error:
            # A failed upload wraps the server's answer in local paths.
            cause = error.__context__ if isinstance(error.__context__, ClientError) else error
            words = " ".join(str(cause).split()).rstrip(".")
            raise Unavailable(message % {"name": name, "bucket": self._settings.name, "cause": words}) from error
