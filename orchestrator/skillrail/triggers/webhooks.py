"""Signs a webhook as https://www.standardwebhooks.com specifies."""

import base64
import hmac
import time
from contextlib import suppress

_PREFIX = "whsec_"


def signed_headers(id: str, body: bytes, secret: str | None) -> dict[str, str]:
    now = str(int(time.time()))
    headers = {"webhook-id": id, "webhook-timestamp": now}
    if secret:
        digests = (
            hmac.digest(key, f"{id}.{now}.".encode() + body, "sha256") for key in _keys(secret)
        )
        headers["webhook-signature"] = " ".join(
            f"v1,{base64.b64encode(d).decode()}" for d in digests
        )
    return headers


def _keys(secret: str) -> list[bytes]:
    """Verifiers read a secret with no prefix as Base64, or are given its bytes. Either passes."""
    keys = []
    with suppress(ValueError):
        written = secret.removeprefix(_PREFIX)
        keys.append(base64.b64decode(written + "=" * (-len(written) % 4), validate=True))
    return keys if keys and secret.startswith(_PREFIX) else [secret.encode(), *keys]
