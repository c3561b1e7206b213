"""The training data, and the recipe from end to end on tiny models."""

import hashlib
import json
import random

import pytest

from benchmarks.sets import OWN_SETS, read_lines
from memclean.cleaning.probe import probe_request
from memclean.judges.embedded.cascade import Cascade
from memclean.judges.embedded.judge import WEIGHTS
from memclean.judges.embedded.labels import Hint, Kind, Label
from memclean.models.bases import DEBERTA, MINILM
from memclean.models.deberta import Deberta
from memclean.models.minilm import shared_minilm
from training import manifest
from training.corpus import read_notebook
from training.examples import Example, memories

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
    teacher = manifest.DATA.parent / "teacher.safetensors"
    assert origin["teacher"] == hashlib.sha256(teacher.read_bytes()).hexdigest()


@pytest.mark.slow
def test_the_probe_and_the_evaluation_notebooks_are_not_taught() -> None:
    found = memories(random.Random(0))
    taught = {each.texts for memory in found for each in memory.examples}
    taught |= {(text,) for memory in found for text in memory.worth}
    probe = probe_request()
    assert taught.isdisjoint((pair.older.text, pair.newer.text) for pair in probe.pairs)
    assert taught.isdisjoint((ask.note.text,) for ask in probe.asks)
    for folder in OWN_SETS.glob("*-notebook"):
        texts = (note["text"] for note in read_lines(folder / "notes.jsonl"))
        # Two writers can hit on one short sentence, or quote one agent's stock prompt.
        assert taught.isdisjoint((t,) for t in texts if len(t) > 80 and "HEARTBEAT.md" not in t)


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
    """A folder with the reader's base in miniature, the library's model, and a teacher."""
    import torch
    import transformers
    from safetensors.torch import save_file
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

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
    for each in library.parameters():  # the exporter takes equal biases for one
        each.data += 0.01 * torch.randn_like(each)
    tokenizer = Tokenizer(models.Unigram([(str(n), -1.0) for n in ("[", "]", *range(2, 30))], 29))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Strip(), pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        "[ $A ]", special_tokens=[("[", 0), ("]", 1)]
    )
    (folder := tmp_path_factory.mktemp("bases") / DEBERTA.name).mkdir()
    save_file(library.state_dict(), folder / "model.safetensors")
    tokenizer.save(str(folder / "tokenizer.json"))
    teacher = {"encoder.layer.5.output.dense.up": torch.randn(24, 2)}
    teacher["encoder.layer.5.output.dense.down"] = 0.1 * torch.randn(2, 32)
    for head, outputs in (("relation", len(Label)), ("kind", len(Kind))):
        teacher |= {
            f"{head}.weight": torch.randn(outputs, 24),
            f"{head}.bias": 0.01 * torch.randn(outputs),
        }
    save_file(teacher, folder.parent / "teacher.safetensors")
    return folder, library, teacher


@pytest.mark.slow
def test_the_readers_network_computes_what_the_library_does(tiny_reader) -> None:
    import torch

    from training.networks import reader

    folder, library, _ = tiny_reader
    ours, ids = (
        reader.Deberta(folder),
        torch.randint(1, 30, (2, 200)),
    )  # 200 reaches the far buckets
    words = library.get_input_embeddings()(ids)
    logits = ours.linear("classifier", ours.pooled(words, reader.Places.of(words)))[:, 0]
    assert torch.allclose(logits, library(ids).logits, atol=1e-3)


def random_batches(folder, count: int, seed: int) -> list:
    from memclean.models.vocabulary import Vocabulary
    from training.batches import of_one_length

    chance = random.Random(seed)
    texts = (" ".join(map(str, chance.sample(range(2, 29), 6))) for _ in range(2 * count))
    pairs = [Example((older, next(texts)), (Label.BOTH,)) for older in texts]
    return of_one_length(pairs, Vocabulary(folder))


@pytest.mark.slow
def test_pruning_gives_up_more_of_the_teacher_the_more_it_cuts(tiny_reader) -> None:
    import torch

    from training.networks.reader import BLOCKS, Reader
    from training.pruning import pruned

    folder, _, trained = tiny_reader
    teacher, unseen = Reader(folder, trained), random_batches(folder, 30, seed=1)[0].words()
    errors, units = [], []
    for size in (1.0, 0.7, 0.3):
        torch.manual_seed(0)
        reader = pruned(teacher, folder, random_batches(folder, 120, seed=0), size)
        errors.append((reader(unseen, "relation") - teacher(unseen, "relation")).abs().mean())
        units.append(sum(reader.merged(block.output).shape[1] for block in BLOCKS))
    assert errors[0] < 0.01 < errors[1] < errors[2]
    assert 12 * (24 + 32) == units[0] > units[1] > units[2]


@pytest.mark.slow
def test_teaching_resumes_from_its_checkpoint(tiny_reader, tmp_path, monkeypatch) -> None:
    import torch

    from training import teaching
    from training.export import export_deberta
    from training.networks.reader import Reader

    folder, _, trained = tiny_reader
    trained = trained | {"encoder.layer.9.output.dense.weight": 0.3 * torch.randn(24, 32)}
    arrays = {name: each.numpy() for name, each in trained.items()}
    export_deberta(folder, arrays, tmp_path / "teacher.onnx")
    teacher, batches = (
        Deberta(folder, tmp_path / "teacher.onnx", arrays),
        random_batches(folder, 90, 0),
    )
    monkeypatch.setattr(teaching, "_BATCHES_PER_STEP", 1)
    monkeypatch.setattr(teaching, "_STEPS_PER_CHECKPOINT", len(batches) - 1)
    whole, resumed = Reader(folder, trained), Reader(folder, trained)
    teaching.teach(whole, teacher, batches, tmp_path / "checkpoint")
    seen = [None] * (len(batches) - 1)
    teaching.teach(resumed, teacher, [*seen, batches[-1]], tmp_path / "checkpoint")
    assert whole.trained()["relation.bias"][Label.BOTH] > trained["relation.bias"][Label.BOTH]
    assert all(map(torch.equal, whole.trained().values(), resumed.trained().values()))


@pytest.mark.slow
def test_the_integer_reader_answers_as_its_network_does() -> None:
    import torch
    from safetensors.torch import load_file

    from memclean.models.vocabulary import Vocabulary
    from training.batches import of_one_length
    from training.networks.reader import Reader

    trained = load_file(WEIGHTS / "reader.safetensors")
    for scale in [name for name in trained if name.endswith(".scale")]:
        weight = scale.replace(".scale", ".weight")
        trained[weight] = (trained[weight] * trained.pop(scale)).T
    base, models = DEBERTA.locate(None), Cascade(WEIGHTS, None)
    network = Reader(base, trained)
    pairs = [Example((pair.older.text, pair.newer.text), ()) for pair in probe_request().pairs]
    for batch in of_one_length(pairs, Vocabulary(base)):
        chances = torch.tensor(models.relations([each.texts for each in batch.examples])).softmax(
            -1
        )
        assert torch.allclose(chances, network(batch.words(), batch.head).softmax(-1), atol=0.1)


@pytest.mark.slow
def test_the_recipe_resumes_and_exports_what_it_trained(tiny_reader, tmp_path, monkeypatch) -> None:
    import torch
    from safetensors.torch import save_file

    from training.export import export_reader, export_screen
    from training.networks.reader import Reader
    from training.networks.screen import Screen
    from training.recipe import Recipe

    (tmp_path / "manifest.toml").write_text(TINY_MANIFEST)
    for name, content in TINY_DATA.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(manifest, "DATA", tmp_path)
    monkeypatch.setattr(manifest, "MANIFEST", tmp_path / "manifest.toml")
    bases = tiny_reader[0].parent
    monkeypatch.setattr("training.recipe.TEACHER", bases / "teacher.safetensors")
    (bases / MINILM.name).symlink_to(MINILM.locate(None))

    recipe = Recipe(tmp_path, bases, 0)
    screen, reader = recipe.screen(), recipe.reader()
    assert reader["encoder.layer.11.intermediate.dense.up"].any()
    (tmp_path / "screen.safetensors").unlink()
    resumed = Recipe(tmp_path, bases, 0).screen()
    assert all(torch.allclose(resumed[name], screen[name], atol=1e-4) for name in screen)

    export_screen(screen, tmp_path)
    save_file(recipe.heads(), tmp_path / "heads.safetensors")
    export_reader(tiny_reader[0], reader, tmp_path)
    texts = ("User keeps bees.", "El usuario vendió sus tres colmenas en mayo.")
    states = map(torch.tensor, shared_minilm(MINILM.locate(None)).states(texts))
    (network := Screen(dict(zip(texts, states, strict=True))).eval()).load_state_dict(screen)
    (hint,) = (models := Cascade(tmp_path, bases)).screen([texts])
    assert hint == pytest.approx(Hint.of(network([texts])[0].tolist()), abs=0.05)
    (batch,) = random_batches(tiny_reader[0], 1, seed=0)
    expected = Reader(tiny_reader[0], reader)(batch.words(), batch.head)[0].tolist()
    assert models.relations([batch.examples[0].texts])[0] == pytest.approx(expected, abs=0.5)
