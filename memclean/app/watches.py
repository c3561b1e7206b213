"""Reading the watched files."""

import hashlib
import json
import os

from memclean.app.settings import Watch
from memclean.cleaning.planning.additions import Statement
from memclean.core.documents import VARIABLE, dig, expanded, keys_beside, read_document
from memclean.core.errors import MemcleanError
from memclean.core.notes import SCOPE_KEYS, new_text_fault
from memclean.core.secrets import holds_a_secret, names_a_secret


def read_watch(watch: Watch) -> Statement:
    source = f"the watch on {watch.key} in {watch.file.name}"
    value = dig(read_document(watch.file, as_written=True), watch.key)
    if value is None or value in ("", "null", "~"):
        raise MemcleanError(f"{watch.file} has no value for the watched key {watch.key!r}")
    if isinstance(value, dict | list):
        raise MemcleanError(f"{source} names a table or list, not one value")
    text = str(value).lower() if isinstance(value, bool) else str(value)
    text = _filled_in(text, watch, source)
    if holds_a_secret(text):
        raise MemcleanError(f"{source} holds a password, which must not go into a note")
    if fault := new_text_fault(sentence := watch.says.replace("{value}", text)):
        raise MemcleanError(f"{source}: {fault}")
    owner = tuple((key, given) for key in SCOPE_KEYS if (given := getattr(watch, key)))
    named = json.dumps([str(watch.file), watch.key, owner]).encode()
    watch_id = hashlib.sha256(named).hexdigest()[:12]
    return Statement(sentence, owner, source, watch_id)


def _filled_in(text: str, watch: Watch, source: str) -> str:
    names = VARIABLE.findall(text)
    variables = {**os.environ, **keys_beside(watch.file)} if names else {}
    for name in names:
        if names_a_secret(name):
            raise MemcleanError(f"{source} uses ${{{name}}}, which looks like a secret")
        if not variables.get(name):
            raise MemcleanError(f"{source} uses ${{{name}}}; set it in the .env beside that file")
    return expanded(text, variables)
