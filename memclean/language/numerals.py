"""Numbers that are written in words."""

import re

from text_to_num import alpha2digit

from memclean.language.languages import compiled, either
from memclean.language.languages.base import Language

_READ = re.compile(r"(\d+(?:[.,]\d+)?)([^\s,;:!?)\d-]*[^\W\d])?")


def spelt_out(text: str, language: Language, *, ordinals: bool = False) -> set[str]:
    """Return in figures the numbers written in words, such as "twenty-five"."""
    plain = compiled(rf"\d+|\b{either(language.not_numbers)}\b").sub(
        ";", text.lower().replace("-", " ")
    )
    found = {language.numbers[w] for w in re.findall(r"\w+", plain) if w in language.numbers}
    for code in language.code.split():
        read = _READ.findall(alpha2digit(plain, code, 0))
        found |= {figure.replace(",", ".") for figure, ending in read if ordinals or not ending}
    return found
