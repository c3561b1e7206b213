"""What the planner makes of a judge's verdicts."""

import pytest

from benchmarks.sets import read_lines
from memclean.core.notes import MAX_NOTE_CHARS
from tests.support import (
    BEES,
    BERN,
    CELLO,
    DENTIST,
    NOW,
    QUARTET,
    ZURICH,
    causes,
    day,
    notes_of,
    outcome,
    script,
    scripted,
    texts_in,
    write_notes,
)

ACME = "User lives in Bern and works at Acme"


@pytest.fixture
def clean(store):
    def run(*items, reply=None, **settings):
        write_notes(store, notes_of(*items))
        notebook = scripted(store, *([reply] if reply else []), **settings)
        report = notebook.clean()
        again = notebook.clean()
        assert (again.changes, again.usage.judge_calls) == ((), 0)
        return report

    return run


@pytest.mark.parametrize(
    ("older", "newer", "cause"),
    [
        ({"pinned": True}, {}, "pinned"),
        ({"metadata": {"immutable": "true"}}, {}, "pinned"),
        ({"memory_type": "procedural_memory"}, {}, "procedural"),
        (
            {"created_at": "2026-10-26T03:20:00Z"},
            {"created_at": "2026-10-26T03:30:00Z"},
            "too_young",
        ),
        ({"role": "user"}, {"role": "assistant"}, "speaker"),
        ({"attributedTo": "user"}, {"attributed_to": "assistant"}, "speaker"),
        ({"project": "a"}, {"project": "b"}, "metadata"),
        ({"updated_at": day(5)}, {}, "unsure"),
        ({"created_at": "last spring"}, {}, "unsure"),
        ({"created_at": day(1)}, {}, "unsure"),
        ({}, {"expiration_date": "2027-01-01"}, "will_expire"),
    ],
)
def test_a_conflict_is_held_back(clean, older, newer, cause):
    report = clean((BERN, older), (ZURICH, newer))
    assert report.changes == ()
    assert [(skip.ids, skip.cause) for skip in report.skipped] == [(("n0", "n1"), cause)]


def test_differing_metadata_names_the_key_and_the_setting(clean):
    notes = (BEES, {"project": "a", "channel": "cli"}), (BEES, {"project": "b", "channel": "web"})
    (skip,) = clean(*notes).skipped
    assert "'project'" in skip.reason
    assert "ignore_keys" in skip.reason
    assert len(clean(*notes, ignore_keys="project,channel").changes) == 1


def test_a_survivor_inherits_custom_keys_only(clean, store):
    own = {"role": "user", "timestamp": 5, "seen_at": 6, "expiration_date": "2027-01-01"}
    clean((CELLO, {"shelf": "music", "tone": "low", **own}), (QUARTET, {"tone": "low", "x": 1}))
    assert (
        read_lines(store) == notes_of("", (QUARTET, {"tone": "low", "x": 1, "shelf": "music"}))[1:]
    )


def test_two_copies_cannot_both_pass_on_one_key(clean):
    report = clean((BEES, {"project": "a"}), (BEES, {"project": "b"}), BEES)
    assert outcome(report) == {"n1": ("duplicate", "n2")}
    assert causes(report) == ["metadata"]


def test_scopes_keep_notes_apart_and_the_report_counts_the_twins(clean):
    notes = (BEES, {"agent_id": "a"}), (BEES, {"agent_id": "b"}), (BEES, {"user_id": "bo"})
    (skip,) = clean(*notes).skipped
    assert (skip.cause, skip.ids) == ("other_scope", ("n0", "n1"))
    assert outcome(clean(*notes, scope="user_id")) == {"n0": ("duplicate", "n1")}


def test_skip_leaves_a_kind_alone_and_says_so(clean):
    report = clean(BERN, ZURICH, DENTIST, BEES, BEES, skip=["superseded", "expired"])
    assert outcome(report) == {"n3": ("duplicate", "n4")}
    assert causes(report) == ["skipped_kind", "skipped_kind"]


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("User keeps bees.", " user keeps  bees", True),
        ("USER'S CAT IS GREY", "User's cat is grey", True),
        ("Backs up /srv/Photos", "Backs up /srv/photos", False),
        ("Su papá es grande", "Su papa es grande", False),
        ("Balance is -40", "Balance is 40", False),
        ("Had a migraine today", "Had a migraine today", False),
    ],
)
def test_what_counts_as_an_exact_copy(clean, a, b, same):
    report = clean(a, b, reply=script())
    assert bool(report.changes) is same
    assert (report.usage.judge_calls == 0) is same


def test_a_chain_of_values_points_at_the_last(clean):
    rome = "User settled in Rome"
    report = clean(BERN, ZURICH, rome, reply=script(replaces=[(BERN, ZURICH), (ZURICH, rome)]))
    assert outcome(report) == {"n0": ("superseded", "n2"), "n1": ("superseded", "n2")}


def test_there_and_back_leaves_the_last(clean, store):
    clean(BERN, ZURICH, BERN, reply=script(replaces=[(BERN, ZURICH), (ZURICH, BERN)]))
    assert [note["id"] for note in read_lines(store)] == ["n2"]


def test_covering_does_not_pass_along_a_chain(clean, store):
    clean("a b", "a b c", "b c d", reply=script(covers=[("a b", "a b c"), ("a b c", "b c d")]))
    assert texts_in(store) == ["a b", "b c d"]


def test_a_cycle_of_covers_leaves_a_note_for_each(clean, store):
    report = clean("a", "b", "c", reply=script(covers=[("a", "b"), ("b", "c"), ("c", "a")]))
    assert len(texts_in(store)) == 2
    assert causes(report) == ["chain"]


def test_verdicts_that_disagree_go_to_review(clean):
    report = clean(BERN, ZURICH, reply=script(covers=[(ZURICH, BERN)], replaces=[(BERN, ZURICH)]))
    assert (report.changes, causes(report)) == ((), ["unsure"])


def test_an_absorbed_note_keeps_its_date_for_its_own_claim(clean, store):
    borealis = "User works at Borealis"
    reply = script(
        covers=[(BERN, ACME)],
        replaces=[(ZURICH, BERN), (BERN, ZURICH)],
        trims=[
            (ACME, ZURICH, "lives in Bern and", "User works at Acme"),
            (ACME, borealis, "and works at Acme", BERN),
        ],
    )
    clean(ACME, (BERN, {"created_at": day(100)}), reply=reply)
    assert texts_in(store) == [ACME]

    # History imported late: both are newer than the survivor, and older than what it absorbed.
    write_notes(store, notes_of("", "", ZURICH, borealis)[2:], "a")
    scripted(store, reply).clean()

    assert texts_in(store) == [BERN, borealis]


def test_own_edits_do_not_make_a_fact_look_newer(clean, store):
    borealis = "User works at Borealis"
    reply = script(trims=[(ACME, borealis, "and works at Acme", BERN)], replaces=[(BERN, ZURICH)])
    clean((ACME, {"updated_at": day(0)}), borealis, reply=reply)
    assert read_lines(store)[0]["created_at"] == day(0)

    write_notes(store, notes_of("", "", ZURICH)[2:], "a")

    assert outcome(scripted(store, reply).clean()) == {"n0": ("superseded", "n2")}


def test_a_plan_never_absorbs_a_lasting_note(clean):
    lasting, plan = "Dr Roy is the dentist", "Sees the dentist Dr Roy on 3 December 2026"
    report = clean(lasting, plan, reply=script(covers=[(lasting, plan)], passing=[plan]))
    assert (report.changes, causes(report)) == ((), ["will_expire"])


def test_expiry_is_noticed_on_its_day_without_the_judge(clean, store):
    plan = "Flight on 30 October 2026"
    reply = script(passing=[plan])
    assert clean(plan, reply=reply).changes == ()
    assert scripted(store, reply, now="2026-10-31T23:00:00Z").clean().changes == ()
    report = scripted(store, reply, now="2026-11-01").clean()
    assert (outcome(report), report.usage.judge_calls) == ({"n0": ("expired", None)}, 0)


def test_a_stated_expiration_date_needs_no_judge(clean):
    dates = ("2026-10-24", "2026-10-25", "2026-01-01T00:00:00")
    report = clean(*((f"note {d[5:]}x", {"expiration_date": d}) for d in dates), reply=script())
    assert outcome(report) == {"n0": ("expired", None)}


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("User has a grey cat named Pixel, aged 4", "invents '4'"),
        ("User has a grey cat named Pixel from Oslo", "invents 'oslo'"),
        ("User has a grey cat", "drops 'pixel'"),
        ("El usuario tiene un gato gris llamado Pixel", "language"),
        ("", "empty"),
    ],
)
def test_unfaithful_merged_text_is_refused(clean, text, fault):
    a, b = "User has a cat named Pixel", "User has a grey cat"
    (skip,) = clean(a, b, reply=script(merges=[(a, b, text)])).skipped
    assert skip.cause == "rewrite_refused"
    assert fault in skip.reason


@pytest.mark.parametrize(
    ("part", "rest", "fault"),
    [
        ("lives in Bern and", "User works", "drops 'acme'"),
        ("lives in Basel", "User works at Acme", "not in the note"),
        ("lives in Bern and", "User works at Acme in Zurich", "invents 'zurich'"),
    ],
)
def test_unfaithful_trims_are_refused(clean, part, rest, fault):
    (skip,) = clean(ACME, ZURICH, reply=script(trims=[(ACME, ZURICH, part, rest)])).skipped
    assert skip.cause == "rewrite_refused"
    assert fault in skip.reason


def test_notes_are_translated_once_and_only_when_asked(clean, store):
    monday, rent = "User swims in Bern on Mondays", "Rent is 900"
    reply = script(spanish=[(monday, "El usuario nada en Berna los lunes"), (rent, "Paga 800")])
    assert clean(monday, rent, "Toca el oboe", reply=reply).changes == ()

    report = clean(monday, rent, "Toca el oboe", reply=reply, language="es")

    assert texts_in(store) == ["El usuario nada en Berna los lunes", rent, "Toca el oboe"]
    assert causes(report) == ["rewrite_refused"]


def test_long_and_empty_notes_are_reported_and_never_sent(clean):
    report = clean("x" * (MAX_NOTE_CHARS + 1), " ", BEES)
    assert (causes(report), report.usage.judge_calls) == (["no_text", "too_long"], 0)


def test_a_flood_of_paraphrases_does_not_hide_the_pair_behind_it(clean, store):
    flood = [f"{BERN} {'city ' * n}" for n in range(1, 61)]

    def reply(notes):
        here = [note["text"] for note in notes if note["text"] in flood]
        return script(
            same=[(text, here[-1]) for text in here[:-1]], replaces=[(t, ZURICH) for t in here]
        )(notes)

    clean(*flood, ZURICH, reply=reply, max_remove=100)
    assert texts_in(store) == [ZURICH]


def test_a_judge_that_would_remove_most_of_a_scope_waits_for_approval(store, cli, llm):
    texts = [f"Setting {letter} is old" for letter in "abcdefghijklmnopqrst"]
    llm.reply = script(replaces=[(text, "All changed") for text in (*texts, BEES)])
    other = [(BERN, {"user_id": "bo"}), (ZURICH, {"user_id": "bo"})]
    write_notes(store, notes_of(*texts, (BEES, {"category": 1}), BEES, "All changed", *other))

    first = cli("clean", store, "--json", code=4).data

    assert [change["id"] for change in first["changes"]] == ["n20"]
    assert f"memclean apply {first['plan']}"[:-30] in cli("clean", store, code=4).stdout
    cli("apply", first["plan"])
    assert texts_in(store) == ["All changed", BERN, ZURICH]


def test_order_comes_from_parsed_times_in_any_spelling(clean):
    stamps = [
        ("2026-06-10T23:00:00Z", "2026-06-10T18:30:00-07:00"),
        (1_780_000_000, 1_780_000_001_000),
        ("2026-06-10 10:00:00", "1790000000"),
        ("2025-06-10", "20260310"),
        ("2026-06-10", NOW.replace("26T", "20T")),
    ]
    for older, newer in stamps:
        report = clean((ZURICH, {"created_at": newer}), (BERN, {"created_at": older}))
        assert outcome(report) == {"n1": ("superseded", "n0")}


@pytest.mark.parametrize(
    "keys", [{"updated_at": "2026-10-25T20:00:00Z"}, {"expiration_date": "2027-06-01"}]
)
def test_a_plan_that_was_edited_or_given_a_later_expiry_stays(clean, keys):
    assert clean((DENTIST, keys)).changes == ()


def test_a_pinned_plan_does_not_absorb_a_lasting_note(clean):
    reply = script(covers=[("Has a dentist", DENTIST)], passing=[DENTIST])
    assert clean("Has a dentist", (DENTIST, {"pinned": True}), reply=reply).changes == ()


@pytest.mark.parametrize("same_night", [True, False])
def test_a_poorer_note_is_not_outdated_with_the_note_that_covers_it(clean, store, same_night):
    mia, both = "User's partner is Mia", "User lives in Bern with partner Mia"
    reply = script(covers=[(mia, both)], replaces=[(both, ZURICH)])
    clean(mia, both, *[ZURICH] * same_night, reply=reply)
    if not same_night:
        write_notes(store, notes_of("", "", ZURICH)[2:], "a")
        assert causes(scripted(store, reply).clean()) == ["unsure"]
    assert any("Mia" in text for text in texts_in(store))


def test_a_copy_with_no_speaker_does_not_get_around_the_speaker(clean):
    report = clean((BERN, {"actor_id": "alice"}), BERN, (ZURICH, {"actor_id": "bob"}))
    assert (outcome(report), causes(report)) == ({"n0": ("duplicate", "n1")}, ["speaker"])


def test_a_note_from_the_future_replaces_nothing(clean):
    assert causes(clean(BERN, (ZURICH, {"created_at": "2062-01-01"}))) == ["unsure"]


@pytest.mark.parametrize(
    ("fact", "written"),
    [
        ("Alice is severely allergic to penicillin", "Bob is severely allergic to penicillin"),
        ("User is not allergic to penicillin", "User is allergic to penicillin"),
        ("User takes two tablets each morning", "User takes six tablets each morning"),
    ],
)
def test_a_trim_keeps_its_subject_negation_and_number_words(clean, fact, written):
    note = f"{fact} and lives in Bern"
    reply = script(trims=[(note, ZURICH, "and lives in Bern", written)])
    assert causes(clean(note, ZURICH, reply=reply)) == ["rewrite_refused"]


@pytest.mark.parametrize(
    ("gone", "kept"),
    [
        ("Her phone is 555-0134", "Her phone is 555-0135"),
        ("Takes 50 mg of levothyroxine", "Takes 50 mcg of levothyroxine"),
        ("User likes olives", "User does not like olives"),
        ("Ann owes Bob money", "Bob owes Ann money"),
        ("Had a migraine today", "Had a bad migraine today"),
    ],
)
def test_the_guards_bind_a_language_model(clean, gone, kept):
    report = clean(gone, kept, reply=script(covers=[(gone, kept)]))
    assert (report.changes, causes(report)) == ((), ["unsure"])


@pytest.mark.parametrize(
    ("fact", "written"),
    [
        (
            "User is allergic to shellfish, sesame, lupin and peanuts",
            "User is allergic to shellfish, sesame, lupin",
        ),
        ("User drinks cocoa, cider, milk and tea", "User drinks cocoa, cider, milk"),
        (
            "User does not eat pork and does drink wine",
            "User does eat pork and does not drink wine",
        ),
    ],
)
def test_a_trim_loses_no_word_and_moves_no_denial(clean, fact, written):
    note = f"{fact} and lives in Bern"
    reply = script(trims=[(note, ZURICH, "and lives in Bern", written)])
    assert causes(clean(note, ZURICH, reply=reply)) == ["rewrite_refused"]


def test_covering_does_not_pass_along_a_chain_over_two_nights(clean, store):
    reply = script(covers=[("a b", "a b c"), ("a b c", "b c d")])
    clean("a b", "a b c", reply=reply)
    write_notes(store, notes_of("", "", "b c d")[2:], "a")
    assert causes(scripted(store, reply).clean()) == ["chain"]
    assert texts_in(store) == ["a b c", "b c d"]


def test_a_copy_that_the_judge_is_unsure_of_does_not_go_with_its_original(clean, store):
    copy = "User has a flat in Bern"
    reply = script(same=[(BERN, copy)], replaces=[(BERN, ZURICH)], unsure=[(copy, ZURICH)])
    clean(BERN, copy, ZURICH, reply=reply)
    assert texts_in(store) == [copy, ZURICH]


def test_exact_copies_do_not_raise_the_limit_on_removals(store):
    texts = [f"Setting {letter} is old" for letter in "abcdefghijklmnopqrst"]
    write_notes(store, notes_of(*texts, *["All changed"] * 26))
    report = scripted(store, script(replaces=[(text, "All changed") for text in texts])).clean()
    assert (report.exit_code, len(report.held), report.removed) == (4, 20, 25)


def test_a_tenant_does_not_lose_a_fact_to_a_note_that_it_cannot_see(clean, store):
    clean((BERN, {"tenant_id": "t1"}))
    assert causes(scripted(store).remember(ZURICH)) == ["metadata"]
    assert texts_in(store) == [BERN, ZURICH]


def test_among_equal_notes_the_one_in_the_main_language_stays(clean, store):
    spanish, english = "La usuaria tiene un perro en la casa", "The user has a dog in the house"
    others = ["El tren sale de la estación", "La casa es de piedra"]
    clean(*others, spanish, english, reply=script(same=[(spanish, english)]))
    assert texts_in(store) == [*others, spanish]
