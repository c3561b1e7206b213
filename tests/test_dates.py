from datetime import date

import pytest

from memclean.language.dates import is_tied_to_day, last_day, mentions_time

WEDNESDAY = date(2026, 3, 11)


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("Dentist on March 20, 2026 at 5 PM", "2026-03-20"),
        ("Dentist on the 20th of March", "2026-03-20"),
        ("Cita el 11 de marzo a las 8:40", "2026-03-11"),
        ("Cita el viernes 20 de marzo de 2026", "2026-03-20"),
        ("Flight on 2 February", "2027-02-02"),
        ("Deploy at 2026-04-05T10:00", "2026-04-05"),
        ("Due 04/05/2026", "2026-05-04"),
        ("Entrega el 25/03", "2026-03-25"),
        ("Conference March 18-22", "2026-03-22"),
        ("De viaje del 3 al 9 de abril", "2026-04-09"),
        ("Away until the 5th", "2026-04-05"),
        ("De baja hasta el 20", "2026-03-20"),
        ("Visits Lima in May", "2026-05-31"),
        ("Obras en marzo", "2026-03-31"),
        ("Trip in June 2027", "2027-06-30"),
        ("Collect the parcel tomorrow", "2026-03-12"),
        ("Mañana por la mañana viene el pintor", "2026-03-12"),
        ("Pasado mañana hay huelga", "2026-03-13"),
        ("Remind me tonight", "2026-03-11"),
        ("Llevar el coche este viernes", "2026-03-13"),
        ("Call Ana next Friday", "2026-03-20"),
        ("Call Ana on Wednesday", "2026-03-18"),
        ("Este fin de semana pinta la valla", "2026-03-15"),
        ("La semana que viene teletrabaja", "2026-03-22"),
        ("On call this month", "2026-03-31"),
        ("Antibiotics for ten days", "2026-03-21"),
        ("Away for the next two weeks", "2026-03-25"),
        ("Call tomorrow 5 pm", "2026-03-12"),
        ("Vuelve dentro de 2 semanas", "2026-03-25"),
        ("Away from Monday for two weeks", "2026-03-30"),
        ("Away from March 16 until April 2", "2026-04-02"),
        ("Decided today to run a marathon in 2028", "2028-12-31"),
    ],
)
def test_last_day(text, end):
    assert mentions_time(text)
    assert last_day(text, WEDNESDAY) == date.fromisoformat(end)


@pytest.mark.parametrize(
    "text",
    [
        "On leave starting Monday",
        "De baja desde el 12 de marzo",
        "Booked today a trip for next summer",
        "Off work from today for a few weeks",
        "Waiting for a parcel ordered on 2 March 2026",
        "Meeting on 31 February 2026",
        "Likes jazz",
        "Viaje del 12 de marzo al 20",
        "Vacaciones del lunes al 30",
        "Dentist Thursday 26th",
        "Dentist on Thursday 26",
        "On call this week and next",
        "Viaje en marzo y abril",
        "Wedding 2027: March 20",
        "Starts today a course of eighteen months",
        "Back twenty-one days from today",
        "Friday after next",
        "Never books a flight on a Monday",
        "Puede quedar cualquier sábado",
        "Hoy reservó el vuelo para el 25",
        "Today booked a trip in Sept",
        "in 999 years " * 8,
    ],
)
def test_no_end_can_be_told(text):
    assert last_day(text, WEDNESDAY) is None


def test_an_undated_note_has_no_end():
    assert last_day("Dentist tomorrow", None) is None


@pytest.mark.parametrize(
    "text",
    [
        "Prefiere reuniones por la mañana",
        "Trabaja en el turno de mañana",
        "Swims every Friday",
        "Swims on Fridays",
        "Nada los viernes",
        "User may travel",
        "The NAS runs 24/7",
        "Uses version 3.11",
    ],
)
def test_ordinary_words_are_not_dates(text):
    assert not mentions_time(text)
    assert not is_tied_to_day(text)


@pytest.mark.parametrize(
    "text", ["Had a migraine today", "Ayer corrió 5 km", "Ran two days ago", "Exam next week"]
)
def test_tied_to_day(text):
    assert is_tied_to_day(text)
