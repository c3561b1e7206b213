"""A note's figures, and the units, currencies and time zones that go with them."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache

from memclean.language.detection import reading
from memclean.language.languages import compiled, either, whole
from memclean.language.languages.base import Language, table
from memclean.language.letters import fold
from memclean.language.numerals import in_figures
from memclean.language.wording import numbers

_DOLLARS = "USD/CAD/AUD/SGD/HKD/MXN"
_CURRENCIES = table(
    f"""EUR € eur, {_DOLLARS} $, USD us$ usd, GBP £ gbp, CNY/JPY ¥, CNY cny rmb, JPY jpy, CHF chf,
    CAD cad c$, AUD aud a$, SGD sgd s$, HKD hkd hk$, MXN mxn, BRL r$ brl, INR ₹ inr"""
)
# The symbols that are the same in every language.
_SYMBOLS = table(
    """mcg mcg μg ug, mg mg, g g gr, kg kg, lb lb, oz oz, IU iu ui, ml ml, cl cl, l l, mm mm, cm cm,
    m m, km km, mi mi, ft ft, mph mph, kph km/h kph, kB kb kib, MB mb mib, GB gb gib, TB tb tib,
    kbit kbit kbps, Mbit mbit mbps, Gbit gbit gbps, Hz hz, kHz khz, MHz mhz, GHz ghz, W w, kW kw,
    kWh kwh, V v, mAh mah, % %, °C °c oc, °F °f, °C/°F °, ms ms, seconds s, minutes min, hours h,
    am am a.m, pm pm p.m"""
)
# A rewording may leave these out ("is 8", "half an hour"), but not swap one for another.
_TIMES = frozenset({"ms", "seconds", "minutes", "hours", "days", "weeks", "months", "years"})
_HALVES = frozenset({"am", "pm"})
ZONES = table(
    """UTC UTC GMT, PT PST PDT, MT MST MDT, CT CST CDT, ET EST EDT, CET CET MEZ, CEST CEST MESZ,
    WET WET, EET EET, BST BST, IST IST, JST JST, KST KST, SGT SGT, HKT HKT, AEST AEST, BRT BRT"""
)
_ZONE = re.compile(rf"(?<![A-Za-z])({either(ZONES)})(?![A-Za-z])(?: ?([+−-])0?(\d\d?))?")
_FIGURE = r"\d+(?:[.,:]\d+)*"
_BITS = re.compile(r"(?<=[\d ][KMG])b(?![a-z])")
_ISO_MONTH = re.compile(r"(?<!\d)(\d{4})[-/]\d\d[-/](?=\d\d(?!\d))")
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,])(?<!\d )\d{1,3}(?: \d{3})+(?! ?\d)")
_CLOCK = r"(?<![\d.,:])(\d\d?)(?:[:.](\d\d)(?!\d|[.,]\d)| ?{mark}(?: ?(\d\d)(?!\d))?(?![a-z]))"


@cache
def _units(language: Language) -> Mapping[str, str]:
    return {**_CURRENCIES, **_SYMBOLS, **language.measures}


@lru_cache(maxsize=1 << 15)
def figures(text: str, *, generous: bool = False) -> frozenset[str]:
    """Return a text's figures in one spelling. `generous` adds all that they might stand for."""
    language = reading(text)
    read = _tidy(in_figures(text, language), language)
    if not generous:
        # A month is compared as a month. 0 and 1 in words are mostly no figures: "no one".
        dateless = whole(either(language.month)).sub(" ", _ISO_MONTH.sub(r"\1 ", read))
        return frozenset(_figures(dateless) - ({"0", "1"} - _figures(fold(text))))
    found = _figures(read) | _figures(fold(text))
    found |= _figures(in_figures(text, language, generous=True))
    found |= {
        language.loose_numbers[w] for w in whole(either(language.loose_numbers)).findall(fold(text))
    }
    # The same hour on a clock of 12 or of 24.
    for hour, *minutes in compiled(_CLOCK.format(mark=language.hour_mark)).findall(read):
        found |= {str(int(part)) for part in (hour, *minutes) if part}
        found |= {str(int(hour) - 12)} if 12 < int(hour) <= 24 else set()
    if whole(language.after_noon).search(read):
        found |= {str(hour + 12) for hour in range(1, 12) if str(hour) in found}
    return frozenset(found)


@cache
def _money(language: Language) -> str:
    codes = set("/".join(_CURRENCIES.values()).split("/"))
    return either(word for word, unit in _units(language).items() if codes & set(unit.split("/")))


def _tidy(read: str, language: Language) -> str:
    """Close up "1 250", and drop the zeros that pad a price or an hour, but not a version."""
    money = _money(language)
    read = _SPACED_THOUSANDS.sub(
        lambda found: (
            found[0].replace(" ", "")
            if found[0].endswith("0") or compiled(rf",\d| ?{money}").match(read, found.end())
            else found[0]
        ),
        read,
    )
    price = compiled(rf"(?<=[$€£¥]){_FIGURE}|(?<![\d.,:]){_FIGURE}(?= ?{money})")
    trimmed = price.sub(lambda found: re.sub(r"[.,]00$|(?<=[.,]\d)0$", "", found[0]), read)
    return compiled(rf"(?<=\d)(?:[.]00(?= ?{language.hour_mark}\b)|(?<=\d)h00\b)").sub(" ", trimmed)


def _figures(read: str) -> set[str]:
    written = (figure.removesuffix(":00") for figure in numbers(read))
    return {_plain(part) for figure in written for part in figure.split(":")}


def _plain(figure: str) -> str:
    """Drop the zero that pads an hour or a day."""
    return figure[1:] if re.fullmatch(r"0\d", figure) else figure


@lru_cache(maxsize=1 << 15)
def _quantities(text: str) -> tuple[tuple[str, frozenset[str]], ...]:
    """Return each figure that has a unit, with the units that it may be. A rate counts as 1."""
    language = reading(text)
    units = _units(language)
    read = _tidy(in_figures(_BITS.sub("bit", text), language), language)
    count = rf"(?<![\d.,:]){_FIGURE}"
    after = compiled(rf"({count})[ -]?({either(units)})(?![a-z'’])")
    before = compiled(rf"(?<![a-z\d])(?<!\d )({either(_CURRENCIES)}) ?({_FIGURE})")
    rate = whole(rf"(?:{language.per}|{either(language.one)}) ?({either(language.unit)})")
    found = [(figure, units[unit]) for figure, unit in after.findall(read)]
    found += [(figure, units[unit]) for unit, figure in before.findall(read)]
    found += [("1", language.unit[unit]) for unit in rate.findall(read)]
    return tuple(
        (_plain(min(numbers(figure)).removesuffix(":00")), frozenset(unit.split("/")))
        for figure, unit in found
    )


def missing_quantity(kept: str, removed: str) -> str:
    """Return a figure with its unit that `removed` gives and `kept` gives otherwise, or ""."""
    theirs: dict[str, set[str]] = defaultdict(set)
    for figure, units in _quantities(kept):
        theirs[figure] |= units
    for figure, units in _quantities(removed):
        given = theirs.get(figure, set())
        if units & given:
            continue
        kind = next((kind for kind in (_TIMES, _HALVES) if units <= kind), None)
        # The unit may be named once for several figures: "between 20 and 30 euros".
        if given & kind if kind else given or not any(units & other for other in theirs.values()):
            return f"{figure} {'/'.join(sorted(units)[:2])}"
    return ""


@lru_cache(maxsize=1 << 15)
def time_zones(text: str) -> frozenset[str]:
    in_words = reading(text).zones
    found = {in_words[zone] for zone in whole(either(in_words)).findall(fold(text))}
    for zone, sign, hours in _ZONE.findall(text):
        found.add(ZONES[zone] + (sign.replace("−", "-") + hours if ZONES[zone] == "UTC" else ""))
    return frozenset(found)


def is_unit(word: str, text: str) -> bool:
    """Tell whether a folded word of the text stands beside a figure as its unit."""
    language = reading(text)
    beside = rf"\d[ °-]?{re.escape(word)}\b|\b{re.escape(word)} ?\d"
    return word in _units(language) and bool(
        re.search(beside, in_figures(text, language), re.ASCII)
    )
