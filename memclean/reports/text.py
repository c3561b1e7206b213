"""What the terminal and the page share: safe text, differences, and what to show first."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from memclean.core.masking import masked
from memclean.core.plans import Cause, Change, Kind, Skip
from memclean.language.wording import normalise

# Control codes, marks that reorder a line, and halves of characters.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WORTH_MARKING = 0.6  # between texts less alike, nearly every word would be marked


def visible(text: str) -> str:
    """Return text that is safe to show: no key in it, and no control code."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), masked(text))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def label(change: Change) -> str:
    return "annotation withdrawn" if change.withdraws else change.kind


def certainty(change: Change) -> str:
    """A judge that gives no figure is recorded with 1, or with 0.5 or less when in doubt."""
    return f"judge {min(change.confidence, 0.999):.1%} sure" if 0.5 < change.confidence < 1 else ""


def marked_words(text: str, other: str) -> Iterator[tuple[str, bool]]:
    """Yield `text` in pieces, each with whether `other` lacks it."""
    ours, theirs = (re.findall(r"\w+|\W", visible(each)) for each in (text, other))
    matcher = SequenceMatcher(None, ours, theirs)
    alike = matcher.ratio() >= _WORTH_MARKING
    for action, start, end, _, _ in matcher.get_opcodes():
        if end > start:
            yield "".join(ours[start:end]), alike and action != "equal"


def diff_lines(change: Change) -> list[tuple[str, str, str]]:
    """Return each line of a change as a sign, its text, and the text to set it against."""
    lines = [
        ("-", change.text, change.new_text or change.by_text),
        ("+", change.new_text, change.text),
        ("=", change.by_text, change.text),
    ]
    if change.kind is Kind.ANNOTATED:  # the note's own words stay, so they are shown once
        own, _ = change.new_parts
        was, now = (text.removeprefix(own).strip() for text in (change.text, change.new_text))
        lines = [("·", own, ""), ("-", was, now), ("+", now, was)]
    return [line for line in lines if line[1]]


def by_cause(skips: Sequence[Skip]) -> list[tuple[Cause, list[Skip]]]:
    groups = defaultdict(list)
    for skip in skips:
        groups[skip.cause].append(skip)
    return sorted(groups.items())


def least_certain(changes: Sequence[Change]) -> set[str]:
    """Return the ids of the tenth of the judged changes that most deserve a look."""
    judged = [
        change
        for change in changes
        if change.kind
        in (
            Kind.DUPLICATE,
            Kind.SUPERSEDED,
            Kind.EXPIRED,
            Kind.JUNK,
            Kind.ANNOTATED,
            Kind.REWRITTEN,
        )
        and (change.by or change.confidence < 1)
        and normalise(change.text) != normalise(change.by_text)
    ]
    judged.sort(key=lambda change: (change.confidence, change.cosine or 1))
    return {change.id for change in judged[: -(-len(judged) // 10)]}
