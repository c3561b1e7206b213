"""Finding passwords and keys in addresses, settings and notes."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

PLACEHOLDER = re.compile(r"\[hidden-[0-9a-f]{8}\]", re.IGNORECASE)

_SECRET_NAME = re.compile(
    r"secret|passw|passphrase|contrase|credential|api_?key|private|cookie|authoriz|webhook"
    r"|token(?!s|iz)|(?<![a-z])(?:keys?|pass|pwd|pin|pat|auth|dsn|clave|salt)(?![a-z])"
)
_SECRET_OPTION = re.compile(r"(?i)(?<![a-z])(?:\w*password|api[-_]?key|key|token)=[^&\s]*&?")
_URL_PASSWORD = re.compile(r"(://[^:/@]*):(?!\d+/).*@")
_WEB_LOGIN = re.compile(r"(?i)(https?://)[^/@\s]*@")  # on the web, the name is often the key
_SECRET_VALUE = re.compile(r"^(?:Bearer |Basic |sk-|gh[pos]_|xox[bp]-|-----BEGIN)")
_KEY = re.compile(
    r"(?a)\b(?:sk|pk|rk|gh[pousr]|github_pat|glpat|gsk|xai|m0|xox[abprs]|hf|tskey|npm)[-_][\w-]{16,}"
    r"|\b(?:AKIA|ASIA|AIza|eyJ)[\w.-]{15,}[\w-]|\b\d{8,10}:[\w-]{30,}"
    r"|(?<=\bBearer )[\w.~+/=-]{15,}[\w=]"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY(?s:.*?)(?:-----END [A-Z ]*-----|\Z)"
)
_PASSWORD_WORD = (
    r"pass(?:word|phrase|code|wort)(?!s| ?manager|less)|contraseña\b|mot de passe|\bsenha\b"
    r"|(?:door|alarm|gate|safe|access) code|\bla clave de|密码|口令|(?-i:\bPIN\b)"
)
_KEY_WORD = r"api[ _-]?key|密钥"
_LOOSE_WORD = r"\b(?:clave|secret|token)\b"
_LINKS = "is|to|now|es|a|por|ser|ist|auf|lautet|est|é|para"
# A word for a secret, and soon after it the start of a value.
_STATED_SECRET = re.compile(
    rf"(?i:{_PASSWORD_WORD}|{_KEY_WORD}"
    rf"|{_LOOSE_WORD}(?=(?:\s\S+){{0,6}}?[\s:=]+(?=\S*\d)\S{{6}}))"
    rf"(?:[^.;]{{0,60}}?(?:[:=：是为]|\s(?:{_LINKS})\s)|\s+(?:\S*\d|[\"'«`]))"
)

# The rest finds where a value starts and ends, and must be surer, since a judge reads on without.
_MAY_HOLD_ONE = re.compile(
    r"pass|contrase|senha|code|pin|clave|secret|token|key|pwd|[密口]|://|bearer |eyj|akia|asia|aiza"
    r"|[-_:][\w-]{16}"
)
_CLAUSE = re.compile(
    rf"(?i:(?P<password>{_PASSWORD_WORD})|{_KEY_WORD}|{_LOOSE_WORD}"
    r"|(?<![a-z])key\b|_(?:token|secret)\b)"
    r"(?=(?P<rest>(?:(?![.;!?]\s|[。；\n]).){1,120}))"
)
_CHINESE = "\u3000-\u9fff\uff00-\uffef"
_VALUE = re.compile(
    r"(?:^\s+(?!=)|(?P<link>(?:^[\"']?|\s)=\s*|[\"']?[:：是为]\s*"
    rf"|\b(?:{_LINKS}|was|from|era|de|von|à):?\s+))"
    r"(?=[\"'«`“](?P<quoted>[^\"'»`”\n]{4,100})[\"'»`”]"
    rf"|(?P<bare>[^\s\"'«`“(\[{_CHINESE}](?:(?!&\w+=)[^\s{_CHINESE}])*))"
)
_IN_ADDRESS = re.compile(
    r"(?i)https?://([^/@\s]+)@|://[^:/@\s]*:(?!\d+/)([^\s]{1,200})@"
    r"|[?&](?:\w{0,20}(?:password|token|secret)|api[-_]?key|key)=([^&\s\"']*[^&\s\"'.,;)])"
)
_NO_VALUE = re.compile(
    r"\d{4}-\d\d-\d\d.*|\d\d?[/.:]\d\d?(?:[/.:]\d+)?|[~./$<].*|.*://.*|.*@.*\.\w+"
)
_A_WORD = re.compile(r"[^\W\d_]{6,}(?<!ed)(?<!ing)(?<!d[ao])")
_IS = re.compile(r"\W*(?:[:=：是为]|is|es|ist|lautet|est|é)\W*")
_RANDOM = re.compile(r"\d|[A-Za-z]{16}|PRIVATE KEY")


def names_a_secret(key: str) -> bool:
    return bool(_SECRET_NAME.search(re.sub("(?<=[a-z])(?=[A-Z])", "_", key).lower()))


def holds_a_secret(value: str) -> bool:
    return without_secrets(value) != value or bool(_SECRET_VALUE.match(value))


def without_secrets(address: str) -> str:
    """Drop the password and keys from a URL or connection string, and keep its other options."""
    stripped = _WEB_LOGIN.sub(r"\1", _URL_PASSWORD.sub(r"\1@", _SECRET_OPTION.sub("", address)))
    return stripped if stripped == address else stripped.rstrip("?& ")


def states_a_secret(text: str) -> bool:
    """Tell whether a note's words give a password or key. When in doubt, they do."""
    return (
        any(pattern.search(text) for pattern in (_STATED_SECRET, _KEY, PLACEHOLDER))
        or any(holds_a_secret(word) for word in text.split() if "://" in word or "=" in word)
        or bool(key_spans(text))
    )


def key_spans(text: str) -> list[Span]:
    """Return where the text's keys and passwords are, in order and apart."""
    if not _MAY_HOLD_ONE.search(text.lower()):
        return []
    found = [key.span() for key in _KEY.finditer(text) if _RANDOM.search(key[0])]
    found += [part.span(part.lastindex or 0) for part in _IN_ADDRESS.finditer(text)]
    spans: list[Span] = []
    for start, end in sorted({*found, *_stated_values(text)}):
        if PLACEHOLDER.search(text, start, end):
            continue
        if spans and start < spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans


def _stated_values(text: str) -> Iterator[Span]:
    for clause in _CLAUSE.finditer(text):
        # Values are read from the whole text, since one may run past the clause's limit.
        rest = text[clause.end() : clause.end() + 4000]
        for found in _VALUE.finditer(rest):
            if found.end() >= len(clause["rest"]):
                break
            group = "quoted" if found["quoted"] else "bare"
            value = found["quoted"] or found["bare"].rstrip(".,;:)]}\"'`")
            if clause["password"]:
                ends = rest[found.start(group) + len(value) :][:1] != " "
                named = ends and bool(_IS.fullmatch(found["link"] or ""))
                is_value = bool(found["quoted"]) or _could_be_a_password(value, named=named)
            else:
                is_value = _could_be_a_key(value)
            if is_value and not _NO_VALUE.fullmatch(value):
                start = clause.end() + found.start(group)
                yield start, start + len(value)


def _could_be_a_password(value: str, *, named: bool) -> bool:
    """A plain word counts only where the note says outright that it is the password."""
    if named and (_A_WORD.fullmatch(value) or value.count("-") > 1):
        return True
    return len(value) >= 4 and bool(re.search(r"\d|\w[!#$%&*@_]", value))


def _could_be_a_key(value: str) -> bool:
    mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return len(value) >= (10 if mixed else 24) and " " not in value and bool(_RANDOM.search(value))
