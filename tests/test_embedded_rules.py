"""The embedded judge's guards and decisions, with stand-ins for the models."""

import subprocess
import sys
from collections.abc import Sequence
from datetime import UTC, datetime

import pytest

from benchmarks.trivial import PrefixJudge
from memclean import open_store
from memclean.cleaning.questions.expiry import PASSING
from memclean.cleaning.questions.junk import JUNK
from memclean.core.errors import MemcleanError
from memclean.core.notes import Note
from memclean.core.verdicts import Ask, Pair, Relation, Request, Says
from memclean.judges.embedded import EmbeddedJudge, decide, judge
from memclean.judges.embedded.coverage import covered
from memclean.judges.embedded.decide import Calibration
from memclean.judges.embedded.labels import Hint, JunkVotes, Kind, Label
from memclean.judges.embedded.passages import MAX_TOKENS, claims
from memclean.language import guards
from memclean.language.clauses import clauses
from tests.support import notes_of, write_notes

LIMITS = Calibration(
    [0.0, 0.0],
    1.0,
    [0.5, 0.5],
    [0.0] * len(Label),
    covers=0.9,
    replaces=0.9,
    passing=0.9,
    review=0.2,
    loose_repeat=1.0,
    in_small_talk=0.995,
)
ALIKE = Hint(0.0, 0.0)  # just enough to pass the screen
FILLER = " ".join(f"Shelf {n} {'holds jars and ' * 20}tins." for n in range(3))  # a long note


def note(text: str, day: int = 3) -> Note:
    return Note(f"{day}-{text}", text, datetime(2025, 3, day, tzinfo=UTC))


def pair(older: str, newer: str, days: tuple[int, int] = (3, 20)) -> Pair:
    return Pair(note(older, days[0]), note(newer, days[1]))


def logits(label: Label, lead: float = 9.0) -> list[float]:
    """Logits that favour one label by `lead` over "both stand", and rule out the rest."""
    return [lead if other is label else 0.0 if other is Label.BOTH else -20.0 for other in Label]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Has three children", "Tiene 3 hijos"),
        ("The rent is 1,200 euros", "El alquiler son mil doscientos euros"),
        ("Pays €9.50 for lunch", "Paga 9,5 euros por comer"),
        ("Is twenty-five years old", "Tiene veinticinco años"),
        ("Dinner is at 8:30 PM", "La cena es a las 20:30"),
        ("The backup starts at 03:00", "La copia empieza a las 3"),
        ("Was born on 2001-03-09", "Nació el 9 de marzo de 2001"),
        ("Swims on Mondays", "Nada los lunes"),
        ("User lives in London and speaks German", "El usuario vive en Londres y habla alemán"),
        ("Avoids meat", "Doesn't eat meat"),
        ("Likes cats and dogs", "Likes dogs and cats"),
        ("The user now plays chess", "Plays chess"),
        ("Old bike is in the shed", "Her bike is in the shed and is old"),
        ("Fixed water bill at 40 euros", "The water bill is fixed at 40 euros"),
    ],
)
def test_a_true_rewording_passes_the_guards(a: str, b: str) -> None:
    assert guards.objection(pair(a, b), Relation.SAME) == ""


@pytest.mark.parametrize(
    ("a", "b", "named"),
    [
        ("Her phone is 555-0134", "Her phone is 555-0135", "0134"),
        ("The PIN is 0421", "The PIN is 421", "0421"),
        ("Runs version 1.10", "Runs version 1.1", "1.10"),
        ("Has two cats", "Tiene tres gatos", "2"),
        ("Swims on Mondays", "Nada los martes", "Monday"),
        ("Her dentist is Dr Marin", "Her dentist is Dr Marion", "Marin"),
        ("Javier has a key to the shed", "Xavier has a key to the shed", "Javier"),
        ("His email is a@example.org", "His email is a@example.com", "a@example.org"),
        ("Logs go to /var/log/app", "Logs go to /srv/log/app", "/var/log/app"),
        ("User likes olives", "User does not like olives", "denial"),
        ("El usuario no trabaja por la tarde", "El usuario trabaja por la mañana", "denial"),
        ("User runs in the summer", "User doesn't run in the winter", "denial"),
        ("Alice owes Bob money", "Bob owes Alice money", "roles"),
        ("User is allergic to nuts", "Teo is allergic to nuts", "different people"),
        ("Her phone is a Pixel", "Marta's phone is a Pixel", "different people"),
        ("Marta's phone is a Pixel", "User's phone is a Pixel", "different people"),
    ],
)
def test_a_guard_sends_a_confident_mistake_to_review(a: str, b: str, named: str) -> None:
    verdict = decide.verdict(pair(a, b), ALIKE, logits(Label.SAME), LIMITS)
    assert verdict.relation is Relation.UNSURE
    assert named in verdict.reason


def test_a_repeat_needs_the_screen_to_agree() -> None:
    asked, read = pair("User has a kayak", "Tiene un kayak"), logits(Label.SAME, 3)
    assert decide.verdict(asked, Hint(1, -9), read, LIMITS).relation is Relation.SAME
    assert decide.verdict(asked, Hint(-4, 1), read, LIMITS).relation is Relation.UNSURE


@pytest.mark.parametrize(
    ("older", "newer", "label", "acts"),
    [
        ("Loves the choir", "Enjoys singing there", Label.SAME, False),
        ("Has a dog", "Tiene un perro", Label.SAME, True),
        ("Loves the choir", "Sings, and loves her choir", Label.NEWER_COVERS, True),
        ("Sings, and loves her choir", "Loves the choir", Label.OLDER_COVERS, True),
        ("Sings, and loves her choir", "Loves the choir", Label.NEWER_COVERS, False),
        ("Thinks Ivo is great", "Thinks Ivo's jam is great", Label.NEWER_COVERS, False),
        ("It was the best", "It was", Label.OLDER_COVERS, False),
        ("The trip is a must", "The trip went well", Label.REPLACES, False),
    ],
)
def test_small_talk_needs_more_unless_translated_or_in_the_same_words(older, newer, label, acts):
    def is_acted_on(lead: float, small_talk: bool) -> bool:
        read = logits(label, lead)
        found = decide.verdict(pair(older, newer), ALIKE, read, LIMITS, small_talk=small_talk)
        return found.relation is not Relation.UNSURE

    assert is_acted_on(3, small_talk=True) is acts
    assert is_acted_on(3, small_talk=False)
    assert is_acted_on(7, small_talk=True)


def test_a_loose_likeness_is_read_only_on_a_strong_hint() -> None:
    loose, close = pair("Is hopeful", "Is determined"), pair("Is hopeful", "Is very hopeful")
    assert not LIMITS.admits(loose, Hint(0.5, -9))
    assert LIMITS.admits(loose, Hint(1.5, -9))
    assert LIMITS.admits(loose, Hint(-9, 0.5))
    assert LIMITS.admits(close, Hint(0.5, -9))


@pytest.mark.parametrize(
    ("older", "newer", "expected"),
    [
        ("User drives a van", "User's aunt drives a jeep", Relation.UNSURE),
        ("El usuario vive en Soria", "Su tío se ha mudado a Lugo", Relation.UNSURE),
        ("User's aunt drives a van", "Her aunt drives a jeep", Relation.CONFLICT),
        ("User eats fish", "Ivo doesn't touch seafood", Relation.UNSURE),
        ("El usuario vive en Soria", "Ivo se ha mudado a Lugo", Relation.UNSURE),
        ("User drives a van", "Recently has taken to cycling", Relation.CONFLICT),
        ("User drives a van", "She is now on a bicycle", Relation.CONFLICT),
        ("El usuario vive en Soria", "Ahora se ha mudado a Lugo", Relation.CONFLICT),
    ],
)
def test_anothers_news_does_not_outdate_the_users(older, newer, expected) -> None:
    verdict = decide.verdict(pair(older, newer), ALIKE, logits(Label.REPLACES), LIMITS)
    assert verdict.relation is expected


def test_of_two_notes_nearly_the_same_the_fuller_stays() -> None:
    read = logits(Label.SAME)
    read[Label.OLDER_COVERS] = 6.0
    verdict = decide.verdict(pair("Has an old kiln", "Tiene un horno"), ALIKE, read, LIMITS)
    assert verdict.relation is Relation.OLDER_COVERS


def test_a_pause_does_not_replace_a_habit() -> None:
    asked = pair("Sings in a choir", "Is taking a break from the choir")
    assert decide.verdict(asked, ALIKE, logits(Label.REPLACES), LIMITS).relation is Relation.UNSURE


def test_of_two_notes_called_the_same_the_one_with_the_figure_stays() -> None:
    verdict = decide.verdict(pair("Has 2 cats", "Has cats"), ALIKE, logits(Label.SAME), LIMITS)
    assert verdict.relation is Relation.OLDER_COVERS


@pytest.mark.parametrize(
    ("a", "b", "days", "label", "expected"),
    [
        ("Migraine today", "Has a migraine today", (3, 20), Label.SAME, Relation.BOTH),
        ("Migraine today", "Has a migraine today", (3, 3), Label.SAME, Relation.SAME),
        ("Dentist tomorrow", "Dentist today", (3, 4), Label.SAME, Relation.SAME),
        ("Ran 5 km today", "Ran 7 km today", (3, 4), Label.REPLACES, Relation.BOTH),
        ("Gym on Friday nights", "Gym each Friday night", (3, 20), Label.SAME, Relation.SAME),
    ],
)
def test_notes_tied_to_different_days_both_stand(
    a: str, b: str, days: tuple[int, int], label: Label, expected: Relation
) -> None:
    assert decide.verdict(pair(a, b, days), ALIKE, logits(label), LIMITS).relation is expected


@pytest.mark.parametrize(
    ("label", "lead", "expected"),
    [
        (Label.REPLACES, 4, Relation.CONFLICT),
        (Label.REPLACES, 1, Relation.UNSURE),
        (Label.REPLACES, -3, Relation.BOTH),
        (Label.REPLACES_PART, 4, Relation.PART_CONFLICT),
        (Label.NEWER_COVERS, 4, Relation.NEWER_COVERS),
        (Label.OLDER_COVERS, 4, Relation.OLDER_COVERS),
        (Label.OLDER_COVERS, 0, Relation.UNSURE),
    ],
)
def test_two_thresholds(label: Label, lead: float, expected: Relation) -> None:
    verdict = decide.verdict(pair("Likes tea", "Likes coffee"), ALIKE, logits(label, lead), LIMITS)
    assert verdict.relation is expected
    assert verdict.reason.endswith(".")
    assert 0 < verdict.confidence <= 1


@pytest.mark.parametrize(("lead", "expected"), [(5, Says.YES), (1.5, Says.UNSURE), (-1, Says.NO)])
def test_timing_thresholds(lead: float, expected: Says) -> None:
    assert decide.passing([lead, 0, 0], LIMITS).says is expected


class EagerModels:
    """Passes pairs that start alike, calls them all conflicts, and records what it read."""

    def __init__(self) -> None:
        self.read: list[str] = []

    def length(self, text: str) -> int:
        return len(text.split())

    def most_alike(self, choices, count: int) -> list[list[tuple[str, str]]]:
        def shared(texts: tuple[str, str]) -> int:
            return len(set(texts[0].split()) & set(texts[1].split()))

        return [sorted(pairs, key=shared, reverse=True)[:count] for pairs in choices]

    def screen(self, pairs: Sequence[tuple[str, str]]) -> list[Hint]:
        return [Hint(-5.0, 1.0 if a[0] == b[0] else -5.0) for a, b in pairs]

    def small_talk(self, texts: Sequence[str]) -> list[float]:
        return [-5.0] * len(texts)

    def worthless_afterwards(self, texts: Sequence[str]) -> list[float]:
        return [-3.0 if "Surgery" in text else 3.0 for text in texts]

    def junk(self, texts: Sequence[str]) -> list[JunkVotes]:
        return [JunkVotes(*[4.0 if text.startswith("Thanks") else -4.0] * 2) for text in texts]

    def relations(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        self.read += [newer for _, newer in pairs]
        return [logits(Label.REPLACES) for _ in pairs]

    def kinds(self, texts: Sequence[str]) -> list[list[float]]:
        self.read += texts
        return [[9.0, 0.0, 0.0] for _ in texts]


def test_every_question_is_answered_and_nothing_is_truncated() -> None:
    long = f"{FILLER} Lives in Basel."
    pairs = tuple(pair("Lives in Bern", newer) for newer in ("Lives in Basel", "Has a cat", long))
    dated, models = (Ask(note("Vet today"), PASSING), Ask(note(long), PASSING)), EagerModels()
    findings = judge.examine(Request(pairs, dated), models, LIMITS)
    whole, unrelated, by_passage = (findings.verdicts[asked.key] for asked in pairs)
    assert (whole.relation, unrelated.relation) == (Relation.CONFLICT, Relation.BOTH)
    assert (by_passage.relation, by_passage.outdates) == (Relation.UNSURE, True)
    assert by_passage.quote == "Lives in Basel."
    assert [findings.note_verdicts[n.key].says for n in dated] == [Says.YES, Says.YES]
    assert set(long.split()) <= set(" ".join(models.read).split())
    assert "Has a cat" not in models.read


@pytest.mark.parametrize(
    "text", [FILLER, "word " * 400, "x" * 4000, "一二三，" * 500, "-" * 700, " " * 900 + "a"]
)
def test_a_notes_parts_fit_the_reader_and_leave_nothing_out(text: str) -> None:
    parts = claims(text, len)
    assert max(map(len, parts)) <= MAX_TOKENS
    assert "".join("".join(parts).split()) == "".join(text.split())


class WordModels(EagerModels):
    """Finds that a note covers any whose words it has."""

    def screen(self, pairs: Sequence[tuple[str, str]]) -> list[Hint]:
        return [Hint(9.0 * share - 4, -5.0) for share in self.shares(pairs)]

    def relations(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        return [logits(Label.NEWER_COVERS, 9 if each == 1 else -9) for each in self.shares(pairs)]

    def shares(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return [len(set(a.split()) & set(b.split())) / len(a.split()) for a, b in pairs]


@pytest.mark.parametrize(
    ("older", "newer", "expected"),
    [
        (f"{FILLER} Keeps bees.", f"Keeps many bees. {FILLER}", Relation.NEWER_COVERS),
        (f"{FILLER} Keeps many bees.", f"Keeps bees. {FILLER}", Relation.OLDER_COVERS),
        (f"{FILLER} Keeps bees.", f"{FILLER} Keeps hens.", Relation.BOTH),
        ("Keeps bees.", f"{FILLER} Keeps many bees.", Relation.NEWER_COVERS),
        ("Keeps bees. Hates figs.", f"{FILLER} Keeps many bees.", Relation.BOTH),
    ],
    ids=["newer", "older", "last sentence differs", "short in long", "half of a short one"],
)
def test_a_long_note_is_a_repeat_only_sentence_by_sentence(older, newer, expected) -> None:
    asked = pair(older, newer)
    found = judge.examine(Request((asked,)), WordModels(), LIMITS).verdicts[asked.key]
    assert found.relation is expected


def test_one_sentence_may_be_covered_by_two_in_a_row() -> None:
    together, apart = "Keeps many bees. And hens.", f"Keeps many bees. {FILLER} And hens."
    chances = [
        covered("Keeps many hens.", kept, WordModels(), LIMITS)
        for kept in (f"{FILLER} {together} {FILLER}", apart)
    ]
    assert [chance > LIMITS.covers for chance in chances] == [True, False]


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        (JUNK, "Thanks a lot.", Says.YES),
        (JUNK, "Thanks a lot. " * MAX_TOKENS, Says.YES),
        (JUNK, "Thanks a lot. Is allergic to kiwi.", Says.NO),
        (JUNK, "Thanks a lot. " * MAX_TOKENS + "Is allergic to kiwi.", Says.NO),
        (PASSING, "Haircut tomorrow.", Says.YES),
        (PASSING, "Surgery tomorrow.", Says.UNSURE),
        (PASSING, f"{FILLER} Surgery tomorrow.", Says.UNSURE),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_a_note_is_worthless_only_if_all_of_it_is(question, text, expected) -> None:
    ask = Ask(note(text), question)
    findings = judge.examine(Request(asks=(ask,)), EagerModels(), LIMITS)
    assert findings.note_verdicts[ask.key].says is expected


@pytest.mark.parametrize(
    ("votes", "kind", "expected"),
    [
        (JunkVotes(0.7, 0.7), Kind.STANDING, Says.YES),
        (JunkVotes(4.0, -0.5), Kind.EVENT, Says.YES),
        (JunkVotes(4.0, -0.5), Kind.STANDING, Says.NO),
        (JunkVotes(1.9, -0.5), Kind.EVENT, Says.NO),
    ],
)
def test_disputed_junk_needs_more_and_the_readers_consent(votes, kind, expected) -> None:
    models, ask = EagerModels(), Ask(note("Skip the greetings"), JUNK)
    models.junk = lambda texts: [votes] * len(texts)
    models.kinds = lambda texts: [[9.0 * (each is kind) for each in Kind]] * len(texts)
    findings = judge.examine(Request(asks=(ask,)), models, LIMITS)
    assert findings.note_verdicts[ask.key].says is expected


@pytest.mark.parametrize(
    ("chance", "small_talk", "outdates"),
    [(0.6, False, True), (0.4, False, False), (0.6, True, False), (0.95, True, True)],
)
def test_a_likely_update_leans_and_never_removes(chance, small_talk, outdates) -> None:
    asked, stands = pair("Likes tea", "Likes coffee"), decide.screened_out(ALIKE)
    found = decide.with_lean(asked, stands, chance, LIMITS, small_talk=small_talk)
    assert found.outdates is outdates
    assert found.relation is (Relation.UNSURE if outdates else Relation.BOTH)


def test_another_days_report_outdates_nothing() -> None:
    asked, stands = pair("Ran 5 km today", "Ran 7 km today"), decide.screened_out(ALIKE)
    assert decide.with_lean(asked, stands, 0.99, LIMITS) is stands


def test_an_echo_is_read_as_the_older_word() -> None:
    change = "All mail now goes to Basel"
    asked, models = pair(change, "Assistant recalled that mail goes to Bern"), EagerModels()
    assert judge.examine(Request((asked,)), models, LIMITS).verdicts[asked.key].outdates
    assert models.read == [change]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lives in Bern and owns a kiln", ["Lives in Bern", "Owns a kiln"]),
        ("Vive en Soria y tiene un horno", ["Vive en Soria", "Tiene un horno"]),
        ("Rents a flat and walks every day", ["Rents a flat", "Walks every day"]),
        ("Vive en Soria y nada todos los días", ["Vive en Soria", "Nada todos los días"]),
        ("Swims on Mondays and Fridays at six", []),
        ("Le gustan el pan y el queso", []),
    ],
)
def test_clauses(text: str, expected: list[str]) -> None:
    assert clauses(text) == expected


class ChattyModels(EagerModels):
    """Hears small talk in a note that exclaims, and is only fairly sure of each conflict."""

    def small_talk(self, texts: Sequence[str]) -> list[float]:
        assert max(map(self.length, texts), default=0) <= MAX_TOKENS
        return [2.0 * text.count("!") - 1.5 for text in texts]

    def relations(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        return [logits(Label.REPLACES, 3) for _ in pairs]


@pytest.mark.parametrize(
    ("newer", "sample", "expected"),
    [
        ("Loves it there!", [], Relation.CONFLICT),
        ("Loves it there!!", [], Relation.UNSURE),
        ("Lives in Basel", ["Wow!"] * 20, Relation.UNSURE),
        ("Lives in Basel", ["Wow!"] * 19, Relation.CONFLICT),
        ("Lives in Basel", ["Wow!"] * 10 + ["Has a kiln"] * 10, Relation.CONFLICT),
        ("Lives in Basel", ["Wow! " * (MAX_TOKENS + 1)] * 20, Relation.CONFLICT),
    ],
)
def test_small_talk_is_told_from_both_notes_or_from_their_scope(newer, sample, expected) -> None:
    asked = pair("Lives in Bern", newer)
    request = Request((asked,), samples={asked.older.scope: list(map(note, sample))})
    assert judge.examine(request, ChattyModels(), LIMITS).verdicts[asked.key].relation is expected


def test_a_run_shows_the_judge_a_sample_of_each_scope(store) -> None:
    class Judge(PrefixJudge):
        def answer(self, requests):
            for request in requests:
                samples.update(request.samples)
            return super().answer(requests)

    samples, sizes = {}, {"ana": 40, "ben": 3}
    notes = [(f"{who} has hen {n}", {"user_id": who}) for who in sizes for n in range(sizes[who])]
    write_notes(store, notes_of(*notes))
    open_store(store, judge=Judge()).plan()
    assert sorted(map(len, samples.values())) == [3, 32]
    assert all(note.scope == scope for scope, sample in samples.items() for note in sample)


def test_a_compound_note_stays_if_one_clause_stands() -> None:
    class Models(EagerModels):
        def relations(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
            return [logits(Label.REPLACES, 9 if "Lives" in a else -9) for a, _ in pairs]

    asked = pair("Lives in Bern and owns a kiln", "Lives in Basel")
    verdict = judge.examine(Request((asked,)), Models(), LIMITS).verdicts[asked.key]
    assert verdict.relation is Relation.UNSURE
    assert "Owns a kiln" in verdict.reason


def test_constructing_the_judge_loads_no_model_library() -> None:
    script = (
        "import sys; from memclean.judges.embedded import EmbeddedJudge; "
        "EmbeddedJudge().fingerprint; assert not {'torch', 'onnxruntime'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_fingerprint_follows_the_thresholds(tmp_path, monkeypatch) -> None:
    monkeypatch.setattr(judge, "WEIGHTS", tmp_path)
    prints = []
    for content in ("0.8", "0.9", "0.8"):
        (tmp_path / "calibration.json").write_text(content)
        prints.append(EmbeddedJudge().fingerprint)
    assert prints[0] == prints[2] != prints[1]


def test_the_shipped_weights_are_small() -> None:
    assert sum(path.stat().st_size for path in judge.WEIGHTS.iterdir()) < 25_000_000


@pytest.mark.parametrize(("damaged", "message"), [(False, "is missing"), (True, "cannot load")])
def test_a_bad_model_folder_is_one_clear_line(tmp_path, damaged: bool, message: str) -> None:
    from memclean.models.bases import DEBERTA, FILES

    if damaged:
        (tmp_path / DEBERTA.name).mkdir()
        for file in FILES:
            (tmp_path / DEBERTA.name / file).write_text("not a model")
    with pytest.raises(MemcleanError, match=message) as raised:
        list(EmbeddedJudge(tmp_path).answer([Request((pair("a", "b"),))]))
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("label", [Label.OLDER_COVERS, Label.NEWER_COVERS])
def test_a_suspected_repeat_is_reviewed_as_one_with_the_poorer_note_in_doubt(store, label) -> None:
    class Judge(PrefixJudge):
        def answer(self, requests):
            for answer in super().answer(requests):
                for asked in answer.request.pairs:
                    if {asked.older.text, asked.newer.text} == set(texts):
                        found = decide.verdict(asked, ALIKE, logits(label, 1), LIMITS)
                        answer.findings.verdicts[asked.key] = found
                yield answer

    texts = ("Saw the eclipse from a hill", "Watched the eclipse")
    write_notes(store, notes_of(*texts[:: 1 if label is Label.OLDER_COVERS else -1]))
    notebook = open_store(store, judge=Judge())
    notebook.clean()
    (item,) = notebook.review().items
    assert (item.kind, [note.text for note in item.in_doubt]) == ("duplicate", [texts[1]])
