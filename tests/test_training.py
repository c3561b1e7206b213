"""The training data, and the recipe from end to end on tiny models."""

import json
import random

import numpy as np
import pytest

from benchmarks.sets import OWN_SETS, read_lines
from memclean.cleaning.probe import probe_request
from memclean.judges.embedded.judge import WEIGHTS
from memclean.judges.embedded.labels import Label
from training import manifest
from training.corpus import read_notebook
from training.examples import Example, Memory, memories
from training.variants import Variants

TINY = {
    "vocab_size": 30,
    "hidden_size": 24,
    "intermediate_size": 32,
    "initializer_range": 0.3,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
}
THREADS = "@ 3 4 5\n= 5 4 3\n> 3 6 7\n~ 8 4\n\n@ 9 10\n+ 9 10 11\n% 9 12\n\n@ 13 14\n- 13\n"


def test_each_data_file_is_in_one_set_of_the_manifest() -> None:
    listed = [path for each in manifest.data_sets() for path in each.contents()]
    assert sorted(listed) == sorted(p for p in manifest.DATA.glob("*/**/*") if p.is_file())
    briefs = {each.brief for each in manifest.data_sets()} - {""}
    assert all((manifest.DATA.parent / "briefs" / brief).is_file() for brief in briefs)


def test_the_shipped_weights_come_from_this_data() -> None:
    origin = json.loads((WEIGHTS / "origin.json").read_text())
    assert all(origin[use] == manifest.hashes(use) for use in ("training", "calibration"))


@pytest.mark.slow
def test_the_probe_and_the_evaluation_notebooks_are_not_taught() -> None:
    taught = {each.texts for memory in memories(random.Random(0)) for each in memory.examples}
    probe = probe_request()
    assert taught.isdisjoint((pair.older.text, pair.newer.text) for pair in probe.pairs)
    assert taught.isdisjoint((ask.note.text,) for ask in probe.asks)
    for folder in OWN_SETS.glob("*-notebook"):
        notes = read_lines(folder / "notes.jsonl")
        # Two writers can hit on one short sentence.
        assert taught.isdisjoint((note["text"],) for note in notes if len(note["text"]) > 80)


def test_a_notebooks_marks_give_each_pair_its_labels(tmp_path) -> None:
    marks = ["O3", "D3", "K", "S3", "K", "X"]
    lines = [f"{n} | 2026-01-0{n} | {mark} | Note {n}" for n, mark in enumerate(marks, 1)]
    (path := tmp_path / "notebook.txt").write_text("\n".join(["# now: 2026-02-01", *lines]))
    notebook = read_notebook(path)

    def relation(older: int, newer: int) -> tuple[Label, ...]:
        return notebook.relation(f"{older:04}", f"{newer:04}")

    assert relation(1, 3) == relation(1, 4) == (Label.REPLACES,)
    assert relation(2, 3) == (Label.SAME, Label.NEWER_COVERS)
    assert relation(3, 4) == (Label.SAME,)
    assert relation(1, 5) == relation(5, 6) == (Label.BOTH,)
    assert relation(1, 2) == ()


def test_a_variant_with_an_added_fact_is_never_taught_as_removable() -> None:
    facts = {"Keeps bees.": "a", "Has hives.": "a", "Plays oboe.": "b", "Hates figs.": "c"}
    repeats = [Example(("Keeps bees.", "Has hives."), (Label.SAME,))] * 200
    memory = Memory(manifest.DataSet([], ""), repeats, facts)
    seen = set()
    for texts, (label,) in Variants(memory, ["Ana"], random.Random(0)):
        older, newer = ({word for word in ("oboe", "figs") if word in text} for text in texts)
        assert (label in (Label.SAME, Label.NEWER_COVERS)) == (older <= newer)
        assert (label in (Label.SAME, Label.OLDER_COVERS)) == (newer <= older)
        seen.add(label)
    assert len(seen) == 4


@pytest.fixture(scope="module")
def bases(tmp_path_factory):
    """A model folder with both bases in miniature, and the library's models behind them."""
    import torch
    import transformers
    from safetensors.torch import save_file
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    from memclean.models.bases import MINILM
    from training.networks.teacher import TEACHER_BASE

    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        **TINY,
        pooler_hidden_size=24,
        num_labels=3,
        relative_attention=True,
        position_buckets=256,
        pos_att_type=["p2c", "c2p"],
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        position_biased_input=False,
    )
    large = transformers.DebertaV2ForSequenceClassification(config).half().float().eval()
    small = transformers.BertModel(transformers.BertConfig(**TINY)).half().float().eval()
    tokenizer = Tokenizer(models.WordLevel({str(n): n for n in range(30)}, "29"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("2", 2), ("1", 1))
    root = tmp_path_factory.mktemp("bases")
    for base, model in ((TEACHER_BASE, large), (MINILM, small)):
        (root / base.name).mkdir()
        save_file(model.state_dict(), root / base.name / "model.safetensors")
        tokenizer.save(str(root / base.name / "tokenizer.json"))
    return root, large, small


@pytest.mark.slow
def test_the_networks_compute_what_the_library_does(bases) -> None:
    import torch

    from memclean.models.bases import MINILM
    from training.networks.reader import MiniLM
    from training.networks.teacher import TEACHER_BASE, Teacher

    root, large, small = bases
    teacher, embedder = (
        Teacher(TEACHER_BASE.locate(root)).eval(),
        MiniLM(MINILM.locate(root)).eval(),
    )
    ids = torch.randint(1, 30, (2, 200))  # 200 reaches the far buckets
    mask = torch.arange(200) < torch.tensor([[7], [200]])
    logits = teacher.linear("classifier", teacher.pooled(ids, mask))
    assert torch.allclose(logits, large(ids, mask).logits, atol=1e-3)
    states = embedder.layers(embedder.look_up(ids), mask)[-1]
    assert torch.allclose(states[mask], small(ids, mask).last_hidden_state[mask], atol=1e-3)


@pytest.mark.slow
def test_the_recipe_runs_resumes_and_exports_what_it_trained(bases, tmp_path, monkeypatch) -> None:
    import torch

    from memclean.judges.embedded.cascade import Cascade
    from memclean.models.bases import MINILM
    from memclean.models.vocabulary import load_tokenizer
    from training.export import export_judge
    from training.lessons import ALONE, Corpus, Tokens
    from training.recipe import Recipe

    root, cache = bases[0], tmp_path / "cache"
    for folder in (cache, tmp_path / "threads", tmp_path / "single-notes"):
        folder.mkdir()
    (tmp_path / "threads" / "a.txt").write_text(THREADS.replace("3 4", "3 Some 4"))
    (tmp_path / "single-notes" / "a.tsv").write_text("junk\t20 21\nstanding\t22 23\n")
    entries = (f'[[set]]\nfiles = ["{form}/*"]\nabout = ""' for form in ("threads", "single-notes"))
    (tmp_path / "manifest.toml").write_text("\n".join(entries))
    monkeypatch.setattr(manifest, "DATA", tmp_path)
    monkeypatch.setattr(manifest, "MANIFEST", tmp_path / "manifest.toml")

    student = Recipe(cache, root, 0).student()
    (cache / "5-student.safetensors").unlink()
    (cache / "3-teacher.safetensors").unlink()
    resumed = Recipe(cache, root, 0).student()
    assert not (cache / "3-teacher.safetensors").exists()
    assert torch.allclose(resumed["reader"].kind.weight, student["reader"].kind.weight, atol=1e-3)

    export_judge(student, MINILM.locate(root), tmp_path)
    judge, corpus, reader = Cascade(tmp_path, root), Corpus(0, "cpu"), student["reader"]
    texts = ("9 10", "9 10 11")
    older, newer = (corpus.texts[text] for text in texts)
    tokens = Tokens(corpus, load_tokenizer(MINILM.locate(root)))
    rows = torch.tensor([older, ALONE, ALONE]), torch.tensor([newer, older, newer])
    ids, roles, mask = tokens.inputs(*rows)
    with torch.no_grad():
        relations, kinds, _, states = reader(reader.look_up(ids), roles, mask)
        hint = student["screen"](states[1:2], states[2:], mask[1:2], mask[2:])
    assert np.allclose(judge.relations([texts]), relations[:1], atol=0.1)
    assert np.allclose(judge.kinds(texts), kinds[1:], atol=0.1)
    assert np.allclose(judge.screen([texts]), hint, atol=0.1)
