"""Keeping passwords and keys out of output, state and notes."""

import re

_SECRET_NAME = re.compile(
    r"secret|passw|passphrase|contrase|credential|api_?key|private|cookie|authoriz|webhook"
    r"|token(?!s|iz)|(?<![a-z])(?:keys?|pass|pwd|pin|pat|auth|dsn|clave|salt)(?![a-z])"
)
_SECRET_OPTION = re.compile(r"(?i)(?<![a-z])(?:\w*password|api[-_]?key|key|token)=[^&\s]*&?")
_URL_PASSWORD = re.compile(r"(://[^:/@]*):(?!\d+/).*@")
_SECRET_VALUE = re.compile(r"^(?:Bearer |Basic |sk-|gh[pos]_|xox[bp]-|-----BEGIN)")
_KEY = re.compile(
    r"\b(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[abprs]|hf|tskey|npm)[-_][\w-]{16,}"
    r"|\b(?:AKIA|ASIA|AIza|eyJ)[\w.-]{16,}|\b\d{8,10}:[\w-]{30,}|\bBearer [\w.~+/=-]{16,}"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY"
)
# A word for a secret, and soon after it the start of a value.
_STATED_SECRET = re.compile(
    r"(?i:pass(?:word|phrase|code|wort)(?!s| ?manager|less)|contraseña\b|mot de passe|\bsenha\b"
    r"|\b(?:clave|secret|token)\b(?=(?:\s\S+){0,6}?[\s:=]+(?=\S*\d)\S{6})|\bla clave de"
    r"|api[ _-]?key|(?:door|alarm|gate|safe|access) code|密码|密钥|口令"
    r"|(?-i:\bPIN\b))"
    r"(?:[^.;]{0,60}?(?:[:=：是为]|\s(?:is|to|now|es|a|por|ser|ist|auf|lautet|est|é|para)\s)"
    r"|\s+(?:\S*\d|[\"'«`]))"
)


def names_a_secret(key: str) -> bool:
    return bool(_SECRET_NAME.search(re.sub("(?<=[a-z])(?=[A-Z])", "_", key).lower()))


def holds_a_secret(value: str) -> bool:
    return without_secrets(value) != value or bool(_SECRET_VALUE.match(value))


def without_secrets(address: str) -> str:
    """Drop the password and keys from a URL or connection string, and keep its other options."""
    stripped = _URL_PASSWORD.sub(r"\1@", _SECRET_OPTION.sub("", address))
    return stripped if stripped == address else stripped.rstrip("?& ")


def states_a_secret(text: str) -> bool:
    """Tell whether a note's words give a password or key. When in doubt, they do."""
    return bool(_STATED_SECRET.search(text) or _KEY.search(text)) or any(
        holds_a_secret(word) for word in text.split() if "://" in word or "=" in word
    )
