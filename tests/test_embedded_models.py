"""The embedded judge with its real models, which are downloaded on the first run."""

import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest
import tokenizers

from benchmarks.sets import REALISTIC, notes_of
from memclean.cleaning.probe import probe_faults, probe_request
from memclean.cleaning.questions.expiry import PASSING
from memclean.cleaning.questions.junk import JUNK
from memclean.core.notes import Note
from memclean.core.records import unit
from memclean.core.verdicts import Ask, Pair, Relation, Request, Says
from memclean.embedding.sentences import sentence_model
from memclean.judges.embedded import EmbeddedJudge
from memclean.models.bases import DEBERTA, MINILM
from memclean.models.tokenizer import Tokenizer

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def judge(tmp_path_factory) -> EmbeddedJudge:
    """A judge that loads from a folder laid out as the docs say."""
    folder = tmp_path_factory.mktemp("models")
    for base in (DEBERTA, MINILM):
        (folder / base.name).symlink_to(base.locate(None))
    return EmbeddedJudge(folder)


def ask(judge: EmbeddedJudge, *texts: tuple[str, str]) -> list:
    days = datetime(2025, 1, 6, tzinfo=UTC), datetime(2025, 5, 6, tzinfo=UTC)
    pairs = tuple(Pair(Note("a", a, days[0]), Note("b", b, days[1])) for a, b in texts)
    (answer,) = judge.answer([Request(pairs)])
    return [answer.findings.verdicts[pair.key] for pair in pairs]


def test_it_loads_silently_and_passes_the_probe(judge, capfd) -> None:
    (answer,) = judge.answer([probe_request()])
    assert probe_faults(answer.findings) == []
    assert capfd.readouterr() == ("", "")


def test_it_reads_across_languages(judge) -> None:
    moved, repeated, added = ask(
        judge,
        ("User lives in Bern.", "El usuario se ha mudado a Zúrich."),
        ("User has a dog.", "El usuario tiene un perro."),
        ("User plays the flute.", "El usuario toca el piano."),
    )
    assert moved.relation is Relation.CONFLICT
    assert repeated.relation is Relation.SAME
    assert added.relation is Relation.BOTH


def test_it_reads_very_short_updates(judge) -> None:
    moved, added = ask(
        judge,
        ("User lives in Lyon.", "User lives in Turin."),
        ("User speaks French.", "User speaks German."),
    )
    assert moved.relation is Relation.CONFLICT
    assert added.relation is Relation.BOTH


def test_it_tells_small_talk_from_facts(judge) -> None:
    chat = ["Thinks that it turned out lovely", "Está muy ilusionada con eso"]
    facts = ["User's boiler is serviced every October.", "El usuario paga 640 euros de alquiler."]
    assert [logit > 0 for logit in judge._models.small_talk(chat + facts)] == [1, 1, 0, 0]


def says(judge: EmbeddedJudge, question, *texts: str) -> list[Says]:
    asks = tuple(Ask(Note(text, text), question) for text in texts)
    (answer,) = judge.answer([Request(asks=asks)])
    return [answer.findings.note_verdicts[each.key].says for each in asks]


def test_it_tells_junk_from_facts_that_look_like_it(judge) -> None:
    junk = [
        "User thanked the assistant and said goodbye.",
        "The hourly health check ran at 14:00 and found nothing to report.",
    ]
    facts = [
        "The nightly backup failed on 3 May because the disk was full.",
        "User wants the assistant to answer briefly and without greetings.",
        "User thanked the assistant. User is allergic to penicillin.",
        "",
    ]
    assert says(judge, JUNK, *junk, *facts) == [Says.YES] * len(junk) + [Says.NO] * len(facts)


def test_a_milestone_outlasts_its_day(judge) -> None:
    errand, *milestones = says(
        judge,
        PASSING,
        "User wants a reminder at 9 AM on June 4, 2025 to collect a parcel from the post office.",
        "User's hip replacement is scheduled for 4 June 2025.",
        "La usuaria firma la escritura del piso el 4 de junio de 2025.",
    )
    assert errand is Says.YES
    assert Says.YES not in milestones


def test_it_finds_an_update_deep_in_a_long_note(judge) -> None:
    diary = " ".join(f"Bed {n} of the allotment was weeded and then watered." for n in range(20))
    (found,) = ask(judge, ("User lives in Bern.", f"{diary} User has moved to Zurich."))
    assert found.outdates
    assert "Zurich" in found.quote


def test_a_verdict_does_not_depend_on_its_batch(judge) -> None:
    asked = ("User's rent is 700 euros.", "The rent has gone up to 760 euros.")
    longer = ("User's rent is paid on the first day of each month by transfer.",) * 2
    (alone,), (together, _) = ask(judge, asked), ask(judge, asked, longer)
    assert alone.relation is together.relation
    assert alone.confidence == pytest.approx(together.confidence, abs=1e-3)


def test_odd_text_gets_a_verdict(judge) -> None:
    odd = ["", " ", "[SEP] <s> [CLS]", "🙂" * 9, "\x00", "half an emoji \ud83d", "word " * 400]
    verdicts = ask(judge, *(("User has a parrot.", text) for text in odd))
    kept = (Relation.BOTH, Relation.UNSURE, Relation.OLDER_COVERS)
    assert all(verdict.relation in kept for verdict in verdicts)


def test_the_default_embedder_nearly_gives_the_librarys_vectors_and_reads_to_the_end() -> None:
    from sentence_transformers import SentenceTransformer

    embed, filler = sentence_model(MINILM.repo), "The day went by. " * 40
    texts = ["User keeps bees.", " El niño toca el  oboe 🙂\n", "x"]
    cosines = (unit(embed(texts)) * unit(SentenceTransformer(MINILM.repo).encode(texts))).sum(1)
    assert min(cosines) > 0.995
    bees, oboe = embed([filler + text for text in texts[:2]])
    assert bees != pytest.approx(oboe, abs=1e-2)


@pytest.mark.parametrize("base", [MINILM, DEBERTA], ids=lambda base: base.name)
def test_text_is_cut_into_the_librarys_tokens(base) -> None:
    path = base.locate(None) / "tokenizer.json"
    ours, library = Tokenizer(path), tokenizers.Tokenizer.from_file(str(path))
    library.no_truncation()
    texts = ["", " a  b\n\tc ", "\x00", "𓀀𓀀x𓀀 ﬁ① 🙂🙂", "x" * 300, "用户每天早上七点喝绿茶。"]
    texts += [note["text"] for name in REALISTIC for note in notes_of(None, name)]
    assert [ours.tokens(text) for text in texts] == [library.encode(text).ids for text in texts]
    if base is DEBERTA:
        assert ours.tokens(*texts[-2:]) == library.encode(*texts[-2:]).ids
    opening, *body, closing = ours.tokens("a[SEP]b</s>c[CLS]d<s>e")
    assert {opening, closing}.isdisjoint(body)


def test_a_clean_loads_no_torch_and_lets_no_library_report_home(store, tmp_path) -> None:
    script = (
        "import os, sys, memclean; "
        "assert memclean.open_store(sys.argv[1], state_dir=sys.argv[2]).plan().usage.pairs_judged; "
        "assert not {'torch', 'huggingface_hub.file_download'} & sys.modules.keys(); "
        "assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    )
    command = [sys.executable, "-c", script, store, tmp_path / "state"]
    subprocess.run(command, check=True, env=os.environ | {"ORT_DISABLE_TELEMETRY": "0"})


def test_the_default_embedder_is_read_from_the_model_folder(
    cli, llm, store, real_model, tmp_path, monkeypatch
) -> None:
    monkeypatch.setenv("MEMCLEAN_MODEL_DIR", str(tmp_path))
    assert "model.safetensors is missing" in cli("clean", store, "--json", code=1).output

    (tmp_path / MINILM.name).symlink_to(MINILM.locate(None))
    assert cli("clean", store, "--json").data["changes"]
