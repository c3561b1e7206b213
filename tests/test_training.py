"""The training data, and the recipe from end to end on tiny models."""

import json
import random

import pytest

from benchmarks.sets import OWN_SETS, read_lines
from memclean.cleaning.probe import probe_request
from memclean.judges.embedded.cascade import Cascade
from memclean.judges.embedded.judge import WEIGHTS
from memclean.judges.embedded.labels import Hint, Label
from memclean.models.bases import DEBERTA, MINILM
from memclean.models.deberta import relative_rows
from memclean.models.minilm import shared_minilm
from training import manifest
from training.corpus import read_notebook
from training.examples import memories

TINY = {
    "vocab_size": 30,
    "hidden_size": 24,
    "intermediate_size": 32,
    "initializer_range": 0.3,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
}
TINY_DATA = {
    "threads/a.txt": "@ 3 4 5\n= 5 4 3\n> 3 6 7\n~ 8 4\n\n@ 9 10\n+ 9 10 11\n% 9 12\n",
    "pairs/a.txt": "~ | 13 14 | 13 15\n",
    "single-notes/a.tsv": "junk\t20 21\nstanding\t22 23\npassing\t24 25\n",
}
TINY_MANIFEST = """set = [
    {files = ["threads/*"], about = "", realistic = true},
    {files = ["pairs/*"], about = "", small_talk = true},
    {files = ["single-notes/*"], about = "", realistic = true},
]"""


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
    found = memories(random.Random(0))
    taught = {each.texts for memory in found for each in memory.examples}
    taught |= {(text,) for memory in found for text in memory.worth}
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


@pytest.fixture(scope="module")
def tiny_reader(tmp_path_factory):
    """A folder with the reader's base in miniature, and the library's model behind it."""
    import torch
    import transformers
    from safetensors.torch import save_file
    from tokenizers import Tokenizer, models, pre_tokenizers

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
    library = transformers.DebertaV2ForSequenceClassification(config).eval()
    tokenizer = Tokenizer(models.WordLevel({str(n): n for n in range(30)}, "29"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    (folder := tmp_path_factory.mktemp("bases") / DEBERTA.name).mkdir()
    save_file(library.state_dict(), folder / "model.safetensors")
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder, library


@pytest.mark.slow
def test_the_readers_network_computes_what_the_library_does(tiny_reader) -> None:
    import torch

    from training.networks.reader import Deberta

    folder, library = tiny_reader
    ours, ids = Deberta(folder), torch.randint(1, 30, (2, 200))  # 200 reaches the far buckets
    mask = torch.arange(200) < torch.tensor([[7], [200]])
    words = library.get_input_embeddings()(ids)
    pooled = ours.pooled(words, *map(torch.from_numpy, relative_rows(200)), mask)
    logits = ours.linear("classifier", pooled)[:, 0]
    assert torch.allclose(logits, library(ids, mask).logits, atol=1e-3)


@pytest.mark.slow
def test_the_integer_reader_answers_as_its_network_does() -> None:
    import torch
    from safetensors.torch import load_file

    from training.networks.reader import Reader

    network, adapter = Reader(DEBERTA.locate(None)), load_file(WEIGHTS / "reader.safetensors")
    network.load_state_dict({name.replace(".", "/"): each for name, each in adapter.items()})
    pairs = [(pair.older.text, pair.newer.text) for pair in probe_request().pairs]
    with torch.no_grad():
        expected = network(pairs).softmax(-1)
    chances = torch.tensor(Cascade(WEIGHTS, None).relations(pairs)).softmax(-1)
    assert torch.allclose(chances, expected, atol=0.1)


@pytest.mark.slow
def test_the_recipe_resumes_and_exports_what_it_trained(tiny_reader, tmp_path, monkeypatch) -> None:
    import torch
    from safetensors.torch import load_file, save_file

    from training.export import export_screen
    from training.networks.screen import Screen
    from training.recipe import Recipe

    (tmp_path / "manifest.toml").write_text(TINY_MANIFEST)
    for name, content in TINY_DATA.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(manifest, "DATA", tmp_path)
    monkeypatch.setattr(manifest, "MANIFEST", tmp_path / "manifest.toml")
    bases = tiny_reader[0].parent
    (bases / MINILM.name).symlink_to(MINILM.locate(None))

    recipe = Recipe(tmp_path, bases, 0)
    screen, reader = recipe.screen(), recipe.reader()
    assert reader["encoder/layer/11/output/dense/up"].any()
    shipped = load_file(WEIGHTS / "reader.safetensors")
    assert {name.replace("/", ".") for name in reader} == shipped.keys()
    (tmp_path / "screen.safetensors").unlink()
    resumed = Recipe(tmp_path, bases, 0).screen()
    assert all(torch.allclose(resumed[name], screen[name], atol=1e-4) for name in screen)

    export_screen(screen, tmp_path)
    save_file(recipe.heads(), tmp_path / "heads.safetensors")
    save_file(shipped, tmp_path / "reader.safetensors")
    texts = ("User keeps bees.", "El usuario vendió sus tres colmenas en mayo.")
    states = map(torch.tensor, shared_minilm(MINILM.locate(None)).states(texts))
    (network := Screen(dict(zip(texts, states, strict=True))).eval()).load_state_dict(screen)
    (hint,) = Cascade(tmp_path, None).screen([texts])
    assert hint == pytest.approx(Hint.of(network([texts])[0].tolist()), abs=0.05)
