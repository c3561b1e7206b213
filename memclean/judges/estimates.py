"""What cleaning will cost, before any note is embedded. The rates are the candidate benchmark's."""

from dataclasses import dataclass

from memclean.core.verdicts import NoteQuestion
from memclean.judges import dialogue
from memclean.judges.grouping import GROUP_SIZE

NIGHTLY_NOTES = 100
_SENDS_AT_FIRST = 2  # of each note
_SENDS_BY_NIGHT = 5  # for each new note, with its partners
_TOKENS_AROUND_A_NOTE = 9  # its number, day and marks, and its share of the reply


@dataclass(frozen=True)
class Estimate:
    """The tokens, in and out, of a first clean and of a night with `NIGHTLY_NOTES` new notes."""

    first: int
    night: int


def estimate(notes: int, text_tokens: float, questions: tuple[NoteQuestion, ...]) -> Estimate:
    prompt = dialogue.tokens_in(dialogue.instructions(questions))
    send = text_tokens / max(1, notes) + _TOKENS_AROUND_A_NOTE + prompt / GROUP_SIZE
    first = 2 * prompt + send * _SENDS_AT_FIRST * notes  # the probe, and a last small request
    return Estimate(round(first), round(send * _SENDS_BY_NIGHT * NIGHTLY_NOTES))
