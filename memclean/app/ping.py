"""Telling a monitor such as healthchecks.io how the run ended."""

from http.client import HTTPException
from urllib.parse import urlsplit
from urllib.request import urlopen

_TIMEOUT = 15


def ping(url: str, *, succeeded: bool) -> str:
    """GET the URL, or URL/fail, with no body. Return what went wrong, without the secret URL."""
    parts = urlsplit(url)
    if not succeeded:
        parts = parts._replace(path=f"{parts.path.rstrip('/')}/fail")
    try:
        with urlopen(parts.geturl(), timeout=_TIMEOUT):
            return ""
    except (OSError, HTTPException) as error:
        return f"the ping failed: {getattr(error, 'reason', type(error).__name__)}"
