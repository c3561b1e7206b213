"""Keeping passwords and keys out of output, state and notes."""

import re

_SECRET_NAME = re.compile(
    r"secret|passw|passphrase|contrase|credential|api_?key|private|cookie|authoriz|webhook"
    r"|token(?!s|iz)|(?<![a-z])(?:keys?|pass|pwd|pin|pat|auth|dsn|clave|salt)(?![a-z])"
)
_SECRET_OPTION = re.compile(r"(?i)(?<![a-z])(?:\w*password|api[-_]?key|key|token)=[^&\s]*&?")
_URL_PASSWORD = re.compile(r"(://[^:/@]*):(?!\d+/).*@")
_SECRET_VALUE = re.compile(r"^(?:Bearer |Basic |sk-|gh[pos]_|xox[bp]-|-----BEGIN)")


def names_a_secret(key: str) -> bool:
    return bool(_SECRET_NAME.search(re.sub("(?<=[a-z])(?=[A-Z])", "_", key).lower()))


def holds_a_secret(value: str) -> bool:
    return without_secrets(value) != value or bool(_SECRET_VALUE.match(value))


def without_secrets(address: str) -> str:
    """Drop the password and keys from a URL or connection string, and keep its other options."""
    stripped = _URL_PASSWORD.sub(r"\1@", _SECRET_OPTION.sub("", address))
    return stripped if stripped == address else stripped.rstrip("?& ")
