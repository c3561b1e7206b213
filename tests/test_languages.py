"""What is read from a note's wording, in each language."""

import pytest

from memclean.language.detection import language_of
from memclean.language.echoes import is_wrapper, recalls
from memclean.language.sentences import sentences
from memclean.language.wording import announces_change


@pytest.mark.parametrize(
    "expected",
    [
        ["Runs v1.2.3 on port 80.", "Takes 2.5 mg;", "sees Dr. Marin at 5 p.m. on Fridays."],
        ["Vive en el 4.º piso.", "¿Tiene ascensor?", "Docs at https://example.org/a.b?c=1;d."],
        ["Steps:", "1. Stop the service.", "2. Copy the data, e.g. with rsync."],
        ["Rules:", "(1) no force pushes,", "(2) squash merges"],
        ["用户住在杭州。", "他用 Go 1.22；", "不用 Java！"],
        ['She said "stop."', "J. Ortega left."],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected
    assert sentences("\n".join(expected)) == expected


@pytest.mark.parametrize(
    ("text", "code"),
    [("User lives in the north", "en"), ("El usuario vive en el norte", "es"), ("10.0.0.4", None)],
)
def test_language_of(text, code):
    assert language_of(text) == code


@pytest.mark.parametrize(
    ("text", "wrapper", "echo"),
    [
        ("<relevant-memories>\n- User lives in Bern\n</relevant-memories>", True, True),
        ("Recalled memory: user lives in Bern", True, True),
        ("[Memoria recuperada] Vive en Soria", True, True),
        ("Assistant reminded the user that the NAS is at 10.0.0.4", False, True),
        ("El asistente le recordó que vive en Soria", False, True),
        ("User asked to be reminded of the dentist", False, False),
        ("Stored memories are kept in Qdrant", False, False),
        ("The recalled airbag was replaced", False, False),
        ("The plugin wraps its output in <relevant-memories> tags", False, False),
    ],
)
def test_echoes(text, wrapper, echo):
    assert (is_wrapper(text), recalls(text)) == (wrapper, echo)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("User switched to Ghost", True),
        ("Ya no fuma", True),
        ("User knows the snowy north", False),
        ("Vive en Soria", False),
    ],
)
def test_words_of_change(text, expected):
    assert announces_change(text) is expected
