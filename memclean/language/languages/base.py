"""What memclean must know of a language, as plain data.

A `Phrase` is a regular expression over folded text (no case, no accents) that matches whole words.
It may name another field of its language, as in "every <weekday>".
"""

from collections.abc import Mapping
from dataclasses import dataclass

Phrase = str
Words = frozenset[str]
Table = Mapping[str, str]


def listed(words: str) -> Words:
    return frozenset(words.split())


def table(rows: str) -> Table:
    """Map the words of each comma-separated row to the label that opens the row."""
    return {word: label for label, *words in map(str.split, rows.split(",")) for word in words}


def numbered(rows: str) -> Table:
    """Map the words of each comma-separated row to the row's number, from 1."""
    return {word: str(n) for n, row in enumerate(rows.split(","), 1) for word in row.split()}


@dataclass(frozen=True, eq=False, kw_only=True)
class Language:
    code: str  # ISO 639-1
    bare_nouns: bool = False  # a note may open with a noun that has no article: "Rent is"

    # Words
    small_words: Words  # the commonest, by which the language is recognised
    fillers: Words  # other words that are mere grammar
    conjunctions: Words
    openers: Words  # capitalised at a note's start, and no name
    plain_subject: Words  # an opening that names nobody: "The user now"
    not_names: Words  # capitalised by grammar or by Mem0's habit
    common_nouns: Words  # capitalised, though a rewording may drop them
    names: Table  # those that change in translation, by their English spelling

    # Figures; text2num reads the numbers that are spelt out
    numbers: Table  # spellings that it does not know
    not_numbers: Words  # what it would misread
    loose_numbers: Table  # may stand for a figure in another note, but often mean something else
    amounts: Words  # no figure, but a rewrite must keep them
    thousands: Phrase  # after a figure
    money: Phrase  # after a figure
    after_noon: Phrase

    # Sentences
    denial: Phrase
    auxiliary: Phrase  # comes and goes with a denial
    the_user: Phrase  # as a note's opening, like the next two
    a_thing: Phrase
    a_relative: Phrase
    adverb: Phrase
    copula: Phrase  # after a subject of one word; not folded, like the next four
    after_a_name: Phrase
    joint: Phrase
    opens_a_clause: Phrase
    first_person: Phrase
    abbreviations: Words  # their full stop ends no sentence
    pause: Phrase
    recurrence: Phrase
    change: Phrase
    wrapper: Phrase  # opens text that was fetched from memory
    recall: Phrase  # the assistant repeats what it knew

    # The calendar
    month: Table
    short_month: Table
    doubtful_month: Words  # also an everyday word, unless it has a capital or a day
    weekday: Table  # Monday is 1
    every_weekday: Table  # "Mondays"
    unit: Table  # of a length of time, by its name in relativedelta
    ordinal: Phrase  # after a day's figure
    date_filler: Phrase  # within a date: "the", "of"
    range_joint: Phrase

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
    span: Phrase  # "3 more days", with any count in figures

    # What stands around them
    one: Words  # counts a span: "a week"
    more: Phrase  # between a count and its unit
    following: Phrase  # the week or month after this one
    weekend: Phrase
    span_lead: Phrase  # makes a span run from the day of writing
    start_lead: Phrase  # makes a date a start
    looks_back: Phrase
    its_day: Phrase  # the note reports the day on which it was written
    points_at_a_day: Phrase
    unplaceable: Phrase  # may be the plan's real end, so the note gets no end at all
    unread: Phrase  # the same, if left over once the expressions read are each replaced by §
