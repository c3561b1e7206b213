"""Words written beside an outdated note, and the marker that tells them from the note's own."""

import hashlib
import json
from dataclasses import dataclass
from datetime import date

MARKER_KEY = "memclean_annotation"


@dataclass(frozen=True)
class Annotation:
    """`added` follows the carrier's own text. It is taken from the note `source`."""

    source: str
    source_hash: str
    added: str

    def rests_on(self, source_id: str, source_text: str) -> bool:
        return (self.source, self.source_hash) == (source_id, hashed(source_text))


def annotation_from(source_id: str, source_text: str, day: date, words: str) -> Annotation:
    return Annotation(source_id, hashed(source_text), f" [As of {day}: {words}]")


def marker(note_id: str, own_text: str, annotation: Annotation | None) -> str | None:
    """It holds no text, since Mem0 shows it to the agent, and is a string, since Chroma is flat."""
    if annotation is None:
        return None
    fields = {
        "id": note_id,
        "end": len(own_text),
        "hash": hashed(own_text + annotation.added),
        "source": annotation.source,
        "source_hash": annotation.source_hash,
    }
    return json.dumps(fields, separators=(",", ":"))


def split_text(note_id: str, whole: str, found: object) -> tuple[str, Annotation | None]:
    """Return a note's own text and annotation. If someone edited or copied it, all is its own."""
    if not isinstance(found, str):
        return whole, None
    try:
        fields = json.loads(found)
        own = whole[: fields["end"]]
        annotation = Annotation(str(fields["source"]), fields["source_hash"], whole[len(own) :])
    except (ValueError, LookupError, TypeError):
        return whole, None
    return (own, annotation) if marker(note_id, own, annotation) == found else (whole, None)


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]
