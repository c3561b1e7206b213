"""The English and Spanish words that the guards must recognise in either language."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import dropwhile

from memclean.language import wording

CONJUNCTIONS = frozenset({"and", "or", "y", "e", "o", "u"})

# Written with capitals, though they name nothing and a rewording may drop them.
COMMON_NOUNS = frozenset(
    wording.words("Mom Mum Dad Grandma Grandpa Dr Dra Mr Mrs Ms Wi-Fi TV PC AI IA RAM LLM GP OK")
)


def _table(rows: str) -> dict[str, str]:
    """Map every word of each comma-separated row to the row's first word."""
    split = [row.split() for row in rows.split(",")]
    return {wording.fold(word): row[0] for row in split for word in row if not word.isdigit()}


_NUMBERS = _table(
    """2 two dos, 3 three tres, 4 four cuatro, 5 five cinco, 6 six seis, 7 seven siete,
    8 eight ocho, 9 nine nueve, 10 ten diez, 11 eleven, 12 twelve doce, 13 thirteen trece,
    14 fourteen catorce, 15 fifteen quince, 16 sixteen dieciseis, 17 seventeen diecisiete,
    18 eighteen dieciocho, 19 nineteen diecinueve, 20 twenty veinte, 21 veintiuno veintiun,
    22 veintidos, 23 veintitres, 24 veinticuatro, 25 veinticinco, 26 veintiseis, 27 veintisiete,
    28 veintiocho, 29 veintinueve, 30 thirty treinta, 40 forty cuarenta, 50 fifty cincuenta,
    60 sixty sesenta, 70 seventy setenta, 80 eighty ochenta, 90 ninety noventa,
    200 doscientos doscientas, 300 trescientos trescientas, 400 cuatrocientos cuatrocientas,
    500 quinientos quinientas, 600 seiscientos seiscientas, 700 setecientos setecientas,
    800 ochocientos ochocientas, 900 novecientos novecientas"""
)
# These may stand for a figure in the other note, but often mean something else.
_LOOSE_NUMBERS = _table(
    """0 zero cero midnight medianoche, 1 one a an un una uno first primer primero primera single,
    2 second segundo segunda twice both couple pair ambos ambas par double twins,
    3 third tercer tercero tercera, 4 fourth cuarto cuarta, 5 fifth quinto quinta,
    6 sixth sexto sexta, 7 seventh septimo, 8 eighth octavo, 9 ninth noveno,
    10 tenth decimo decade decada, 11 once, 12 dozen docena noon midday mediodia,
    15 quarter, 30 half media, 100 hundred cien ciento, 1000 thousand mil"""
)
_MONTHS = """January enero, February febrero, March marzo, April abril, May mayo, June junio,
    July julio, August agosto, September septiembre setiembre, October octubre,
    November noviembre, December diciembre"""
_CALENDAR = _table(
    f"""{_MONTHS}, Monday mondays lunes, Tuesday tuesdays martes, Wednesday wednesdays miercoles,
    Thursday thursdays jueves, Friday fridays viernes, Saturday saturdays sabado sabados,
    Sunday sundays domingo domingos"""
)
_MONTH_NAMES = [row.split()[0] for row in _MONTHS.split(",")]
_SHORT_CALENDAR = {name[:3].lower(): name for name in _CALENDAR.values()} | {"sept": "September"}
_NAMES = _table(
    """english inglés inglesa, spanish español española castellano, german alemán alemana,
    french francés francesa, dutch neerlandés holandés, greek griego griega, swedish sueco,
    chinese chino china, polish polaco, basque euskera vasco, germany alemania, spain españa,
    england inglaterra, scotland escocia, switzerland suiza, sweden suecia, greece grecia,
    netherlands holanda países bajos, morocco marruecos, london londres, geneva ginebra,
    new nueva, christmas navidad navidades, easter pascua semana santa, european europeo,
    british uk britanico britanica, ups sai, vat iva"""
)
_SPANISH = frozenset(
    "el la los las del de en y es un una que con por para su sus al se le mi lo tiene esta".split()  # noqa: SIM905
)
_ENGLISH = frozenset(
    "the of in and is an that with for to his her on at my it has user are from i".split()  # noqa: SIM905
)
_AUXILIARY = re.compile(r"\b(?:do|does|did|longer|anymore|ya)\b")
_ITS_DAY = re.compile(
    r"\b(?:today|yesterday|last night|this (?:morning|afternoon|evening)|hoy|ayer|anoche"
    r"|esta (?:manana|tarde))\b"
)
_CLOCK = re.compile(r"\b(\d{1,2})[:.h](\d\d)(?!\d|[.,]\d)")
_ISO_DAY = re.compile(r"\b(\d{4})-(\d\d)-(\d\d)\b")
_THOUSANDS = re.compile(r"\b(\d+)(?:k| mil| thousand)\b")
_RECURS = re.compile(
    r"\b(?:every|each|weekly|monthly|\w+days|mornings|afternoons|evenings|nights"
    r"|cada|tod[oa]s l[oa]s|mananas|tardes|noches"
    r"|los (?:lunes|martes|miercoles|jueves|viernes|sabados|domingos))\b"
)
_PAUSE = re.compile(
    r"\b(?:(?:break|time off) from|on hold|paus(?:ed?|ing|a)|temporar(?:y|ily)"
    r"|temporalmente|un descanso de)\b"
)
_POINTS_AT_A_DAY = re.compile(
    r"\b(?:today|tonight|tomorrow|yesterday|this|next|last|hoy|ayer|anoche|est[ae]|proxim[oa])\b"
)
_PLAIN_SUBJECT = frozenset(
    wording.words(
        "the user s it there this that we he she they i his her their my "
        "a al el la su mi usuario usuaria yo ella "
        "now still also always usually really currently ahora ya tambien siempre actualmente"
    )
)
_GRAMMAR = _SPANISH | _ENGLISH | _PLAIN_SUBJECT | {"have", "was", "were", "so", "very", "muy"}
_RELATIVE = re.compile(
    r"(?:(?:the )?user['’]s|his|her|their|su|el|la) "
    r"(?:brother|sister|(?:grand)?(?:mother|father|son|daughter)|mom|mum|dad|wife|husband|partner"
    r"|uncle|aunt|cousin|(?:herman|hij|abuel|niet|ti|prim|sobrin|suegr|cunad|espos)[oa]"
    r"|madre|padre|mama|papa|mujer|marido|pareja)\b"
)
_NAME_AND_VERB = re.compile(
    r"(\w+)(?<!ly)(?<!mente) "
    r"(?:is|was|has|had|does|doesn['’]t|never|now|no|ya|ahora|nunca|se|ha|es|está|tiene)\b"
)
# In a price the last zero is padding; in a version it is not.
_PRICE = re.compile(r"(?<=[$€£])\d+[.,]\d\d\b|\d+[.,]\d\d(?= ?(?:[$€£]|eur|dol|peso))")
_SCALES = {"hundred": 100, "cien": 100, "ciento": 100, "thousand": 1000, "mil": 1000}
_ONE = ("one", "un", "uno", "una")


def figures(text: str, *, generous: bool = False) -> set[str]:
    """Return a text's figures in one spelling. `generous` adds all that they might stand for."""
    folded = wording.fold(text)
    folded = _PRICE.sub(lambda price: re.sub(r"[.,]00$|(?<=[.,]\d)0$", "", price[0]), folded)
    expanded = _THOUSANDS.sub(r"\g<1>000", folded)
    written = (re.sub(":00$", "", figure) for figure in wording.numbers(expanded))
    found = {_plain(part) for figure in written for part in figure.split(":")}
    found |= {str(value) for value in _spelt_out(wording.words(expanded)) if value > 1}
    if not generous:
        return found - {str(int(month)) for _, month, _ in _ISO_DAY.findall(folded)}
    found |= {_LOOSE_NUMBERS[word] for word in wording.words(folded) if word in _LOOSE_NUMBERS}
    found |= {_plain(part) for clock in _CLOCK.findall(folded) for part in clock}
    found |= set(_THOUSANDS.findall(folded))
    # The same hour on a clock of 12 or of 24.
    found |= {str(int(hour) - 12) for hour, _ in _CLOCK.findall(folded) if int(hour) > 12}
    if re.search(r"p\.?m\b|afternoon|evening|night|tarde|noche", folded):
        found |= {str(hour + 12) for hour in range(1, 12) if str(hour) in found}
    return found


def calendar_words(text: str, *, generous: bool = False) -> set[str]:
    """Return the months and weekdays named, in English. `generous` adds the doubtful ones."""
    words = wording.words(text if generous else re.sub(r"\bmay\b", "", text))
    found = {_CALENDAR[word] for word in words if word in _CALENDAR}
    found |= {_MONTH_NAMES[int(m) - 1] for _, m, _ in _ISO_DAY.findall(text) if 0 < int(m) <= 12}
    if generous:
        found |= {_SHORT_CALENDAR[word] for word in words if word in _SHORT_CALENDAR}
    return found


def translations(name: str) -> set[str]:
    return {word for word, row in _NAMES.items() if row == _NAMES.get(name)}


def is_spanish(text: str) -> bool | None:
    """Tell Spanish from English by the small words, or return None where they do not settle it."""
    lead = sum((word in _SPANISH) - (word in _ENGLISH) for word in wording.words(text))
    return lead > 0 if lead else None


def stems_without_denial(text: str) -> set[str]:
    plain = _AUXILIARY.sub("", wording.without_denials(text))
    return {word.removesuffix("s")[:4] for word in wording.words(plain)}


def content_words(text: str) -> list[str]:
    """Return, in order, the words that are more than grammar."""
    return [word for word in wording.words(text) if word not in _GRAMMAR]


def after_plain_subject(text: str) -> list[str]:
    """Return the words that follow an opening which names nobody, such as "The user now"."""
    return list(dropwhile(_PLAIN_SUBJECT.__contains__, wording.words(text)))


def opens_with_a_thing(text: str) -> bool:
    """Tell "The rent" and "Her rent" from "The user", and from a note with no subject."""
    return bool(
        re.match(r"(?:the|el|la|my|his|her|their|mi|su) (?!user|usuari)", wording.fold(text))
    )


def opens_with_the_user(text: str) -> bool:
    return bool(re.match(r"(?:the |el |la |al )?(?:user|usuari[oa]) ", wording.fold(text)))


def opens_with_a_relative(text: str) -> bool:
    return bool(_RELATIVE.match(wording.fold(text)))


def opens_with_a_name(text: str) -> bool:
    """Tell "Ivo doesn't smoke" from "Quit smoking": a capitalised word, then a verb's opening."""
    found = _NAME_AND_VERB.match(text)
    return found is not None and found[1].istitle() and bool(content_words(found[1]))


def pauses(text: str) -> bool:
    return bool(_PAUSE.search(wording.fold(text)))


def recurs(text: str) -> bool:
    """Tell a habit ("Saturday afternoons") from one occasion."""
    folded = wording.fold(text)
    return bool(_RECURS.search(folded)) and not _POINTS_AT_A_DAY.search(folded)


def reports_its_day(text: str) -> bool:
    return bool(_ITS_DAY.search(wording.fold(text)))


def _spelt_out(words: list[str]) -> Iterator[int]:
    """Yield the numbers written in words, such as "twenty-five" and "mil quinientos"."""
    total = 0
    for word in words:
        value = 1 if word in _ONE else int(_NUMBERS.get(word, 0))
        if word in _SCALES:
            scaled = total % _SCALES[word]
            total += max(scaled, 1) * _SCALES[word] - scaled
        elif value and total >= 20 and total % 10 ** len(str(value)) == 0:
            total += value
        elif word not in ("and", "y") or total < 20:
            yield total
            total = value
    yield total


def _plain(figure: str) -> str:
    """Drop the zero that pads an hour or a day."""
    return figure[1:] if re.fullmatch(r"0\d", figure) else figure
