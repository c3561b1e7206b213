"""[[watch]] and remember."""

import pytest

from benchmarks.sets import read_lines
from memclean import MemcleanError
from tests.support import (
    BEES,
    BERN,
    NOTEBOOK,
    ZURICH,
    causes,
    notes_of,
    script,
    scripted,
    texts_in,
    write_notes,
)

OLD, RIVAL = "The chat model is tern", "Switched the chat to wren"


def says(value):
    return f"The model is {value}."


JUDGE = script(
    replaces=[(text, says(value)) for text in (OLD, RIVAL) for value in ("3.10", "lark")]
)


@pytest.fixture
def watching(store, tmp_path):
    write_notes(store, notes_of(OLD, BEES))

    def run(
        content="model:\n  default: 3.10\n",
        file="config.yaml",
        key="model.default",
        extra="",
        **settings,
    ):
        if content is not None:
            (tmp_path / file).write_text(content)
        watch = f'[[watch]]\nfile = "{file}"\nkey = "{key}"\nsays = "{says("{value}")}"\n{extra}'
        (tmp_path / "memclean.toml").write_text(watch)
        return scripted(store, JUDGE, **settings).clean()

    return run


@pytest.mark.parametrize(
    ("file", "content", "key"),
    [
        ("a.yml", "model:\n  default: 3.10\n", "model.default"),
        ("a.json", '{"models": [{"name": 3.10}]}', "models.0.name"),
        ("a.toml", "[model]\ndefault = 3.10\n", "model.default"),
        (".env", '\ufeffexport MODEL="3.10"\r\n', "MODEL"),
    ],
)
def test_a_watch_adds_one_pinned_note_and_retires_the_old(watching, store, file, content, key):
    assert watching(content, file, key).counts == {"added": 1, "superseded": 1}
    assert texts_in(store) == [BEES, says("3.10")]
    assert read_lines(store)[1].items() >= {"pinned": True, "user_id": "ana"}.items()
    assert watching(content, file, key).snapshot is None


def test_the_watched_note_outranks_a_later_one(watching, store):
    watching()
    write_notes(store, [notes_of((RIVAL, {"id": "r", "created_at": "2026-11-01"}))[0]], "a")
    watching(now="2026-11-05")
    assert texts_in(store) == [BEES, says("3.10")]


def test_removing_the_watch_unpins_and_putting_it_back_pins_the_same_note(
    watching, store, tmp_path
):
    watching()
    (tmp_path / "memclean.toml").write_text("")
    scripted(store).clean()
    assert "pinned" not in read_lines(store)[1]
    watching()
    assert [note.get("pinned") for note in read_lines(store)] == [None, True]


def test_undo_pauses_the_watch_until_the_value_changes(watching, store):
    watching()
    scripted(store).undo()
    assert causes(watching()) == ["watch_paused"]
    assert texts_in(store) == [OLD, BEES]
    watching("model: {default: lark}")
    assert texts_in(store) == [BEES, says("lark")]
    watching()
    assert texts_in(store) == [BEES, says("3.10")]


@pytest.mark.parametrize(
    ("content", "key", "told"),
    [
        (None, "model.default", "cannot read"),
        ("model: {}", "model.default", "no value for the watched key"),
        ("model: {default: }", "model.default", "no value for the watched key"),
        ("model: {a: b}", "model", "not one value"),
        ("model: [", "model", "not valid YAML"),
        ("db: postgres://u:pw@host/x", "db", "holds a password"),
        ("db: postgres://host/x?password=pw", "db", "holds a password"),
        ("a: " + "x" * 4000, "a", "longer than"),
        *(
            ("a: b", key, "looks like a secret")
            for key in ("openai.api_key", "NGROK_AUTHTOKEN", "headers.Authorization", "dbPassword")
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_watch_retires_nothing(watching, store, content, key, told):
    with pytest.raises(MemcleanError, match=told):
        watching(content, key=key)
    assert texts_in(store) == [OLD, BEES]


def test_a_watch_needs_its_scope_where_there_are_several(watching, store):
    write_notes(store, notes_of(OLD, (OLD, {"user_id": "bo"})))
    with pytest.raises(MemcleanError, match="choose a scope"):
        watching()
    watching(extra='user_id = "bo"')
    write_notes(store, [{"id": "x", "text": OLD, "user_id": "bo", "agent_id": "new"}], "a")
    assert watching(extra='user_id = "bo"').changes == ()
    assert [(n["user_id"], n["text"]) for n in read_lines(store)[:2]] == [
        ("ana", OLD),
        ("bo", says("3.10")),
    ]


def test_remember_retires_only_what_it_replaces_and_can_be_undone(cli, llm, store):
    notes = [text for text in NOTEBOOK if text != ZURICH]
    before = write_notes(store, notes_of(*notes)).read_bytes()

    cli("remember", store, "--text", ZURICH)

    assert texts_in(store) == [*(text for text in notes if text != BERN), ZURICH]
    assert read_lines(store)[-1].keys() == {"id", "text", "user_id", "created_at"}
    cli("undo", store)
    assert store.read_bytes() == before
    cli("remember", store, "--text", " ", code=2)
