"""Which language a note is written in."""

from functools import lru_cache

from memclean.language.languages import LANGUAGES
from memclean.language.wording import words


@lru_cache(maxsize=1 << 15)
def language_of(text: str) -> str | None:
    """Return the code of a registered language, or None if it is another or cannot be told."""
    found = words(text)
    (second, _), (best, code) = sorted(
        (sum(word in language.small_words for word in found), language.code)
        for language in LANGUAGES
    )[-2:]
    return code if best > second else None
