"""What memclean must know of a language, as plain data.

A `Phrase` is a regular expression over folded text (no case, no accents) that matches whole words.
It may name another field of its language, as in "every <weekday>".
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

Phrase = str
Words = frozenset[str]
Table = Mapping[str, str]


def listed(words: str) -> Words:
    return frozenset(words.split())


def table(rows: str) -> dict[str, str]:
    """Map the words of each comma-separated row to the label that opens the row."""
    return {word: label for label, *words in map(str.split, rows.split(",")) for word in words}


def numbered(rows: str) -> Table:
    """Map the words of each comma-separated row to the row's number, from 1."""
    return {word: str(n) for n, row in enumerate(rows.split(","), 1) for word in row.split()}


COUNT = r"(?<![\d.,/])\d{1,3}(?:[.,]\d+)?"
DAY = r"(?<![\d:.,])\d{1,2}<ordinal>?"


@dataclass(frozen=True, eq=False, kw_only=True)
class Language:
    code: str  # ISO 639-1
    bare_nouns: bool = False  # a note may open with a noun that has no article: "Rent is"

    capital_nouns: bool = False  # a capital does not prove a name

    # Recognising it. A word that several languages share must be listed in each.
    script: Phrase = ""  # one character, for a language that is not written in Latin letters
    variants: Table = field(default_factory=dict)  # characters that have a commoner form
    telltales: Words  # common words beside the small ones
    day_words: Words  # prove the language even within a note in another
    spelling: Phrase = ""  # a whole word that looks like this language's; not folded

    # Words
    small_words: Words  # the commonest, which are mere grammar
    conjunctions: Words
    openers: Words  # capitalised at a note's start, and no name
    plain_subject: Words  # an opening that names nobody: "The user now"
    not_names: Words  # capitalised by grammar or by Mem0's habit
    common_nouns: Words  # capitalised, though a rewording may drop them
    before_a_noun: Phrase = ""  # shows that a capitalised word is no name
    noun: Phrase = ""  # a word that is no name, whatever its capital
    uncapitalised_name: Phrase = ""
    names: Table  # those that change in translation, by their English spelling

    # Figures; text2num reads the numbers that are spelt out
    numbers: Table = field(default_factory=dict)  # spellings or characters that it does not know
    numeral: Phrase = ""  # a run of such characters that surely is a figure; text2num is not asked
    not_numbers: Words  # what it would misread
    loose_numbers: Table  # may stand for a figure in another note, but often mean something else
    amounts: Words  # no figure, but a rewrite must keep them
    scales: Table  # after a figure: "3 million"
    measures: Table  # units and currencies, by their symbol; "a/b" may be either
    zones: Table = field(default_factory=dict)  # time zones in words
    per: Phrase  # "per" month
    hour_mark: Phrase  # after the hour of a clock
    after_noon: Phrase

    # Sentences
    denial: Phrase
    auxiliary: Phrase  # comes and goes with a denial
    the_user: Phrase  # as a note's opening, like the next two
    a_thing: Phrase
    a_relative: Phrase
    adverb: Phrase
    copula: Phrase  # after a subject of one word; not folded, like the next five
    after_a_name: Phrase
    joint: Phrase
    opens_a_clause: Phrase
    clause_mark: Phrase = ""  # ends a clause whatever follows
    first_person: Phrase
    abbreviations: Words  # their full stop ends no sentence
    pause: Phrase
    because: Phrase  # opens a reason; not folded
    recurrence: Phrase
    change: Phrase
    wrapper: Phrase  # opens text that was fetched from memory
    recall: Phrase  # the assistant repeats what it knew

    # Conversations. Without these, sentences are picked by their rare words alone.
    everyday: Words = frozenset()  # say nothing on their own
    pleasantries: Words = frozenset()
    oneself: Words = frozenset()
    listener: Words = frozenset()
    greeting: Phrase = ""  # one that names a time of day
    time_of_day: Phrase = ""
    decision: Phrase = ""
    correction: Phrase = ""  # asks for a change, where `change` reports one
    failure: Phrase = ""

    # The calendar
    month: Table
    short_month: Table
    doubtful: Words  # months and weekdays that are names or everyday words too
    no_month: Phrase = ""  # a month's name that is none without its capital; not folded
    before_a_date: Phrase = ""  # without it, a capital makes a doubtful word a name
    weekday: Table  # Monday is 1
    every_weekday: Table  # "Mondays"
    unit: Table  # of a length of time, by its name in relativedelta
    ordinal: Phrase  # after a day's figure
    range_joint: Phrase
    date_lead: Phrase  # makes 4/5 a date

    # Expressions of time, in the order in which they are tried
    calendar_day: Phrase
    whole_month: Phrase
    whole_year: Phrase
    day_of_month: Phrase
    day_after_tomorrow: Phrase
    today: Phrase
    tomorrow: Phrase
    coming_weekday: Phrase
    period: Phrase  # "this week", "next month"
    next_day: Phrase  # the day after another that the note names
    span: Phrase  # "3 more days", with any count in figures
    span_from_now: Phrase

    # What stands around them
    one: Words  # counts a span: "a week"
    and_a_half: Phrase
    half: Phrase  # of one unit
    following: Phrase  # the week or month after this one
    weekend: Phrase
    start_lead: Phrase  # makes a date a start
    start_trail: Phrase  # the same, after it
    past: Phrase  # the note tells what happened; in lower case, with its accents
    plan: Phrase  # it looks ahead all the same
    looks_back: Phrase
    its_day: Phrase  # the note reports the day on which it was written
    points_at_a_day: Phrase
    unplaceable: Phrase  # may be the plan's real end, so the note gets no end at all
    unread: Phrase  # the same, if left over once the expressions read are each replaced by §
    # and the names that look like dates by ¤
