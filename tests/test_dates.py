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


@pytest.mark.parametrize(
    ("text", "end"),
    [
        ("用户明天下午三点要去看牙医。", "2026-03-12"),
        ("用户要在 2026 年 4 月 2 日前取快递", "2026-04-02"),
        ("三月二十号到二十五号出差", "2026-03-25"),
        ("下周五去3号楼开会", "2026-03-20"),
        ("用戶後天要體檢", "2026-03-13"),
        ("两周后复诊", "2026-03-25"),
        ("Der Nutzer hat am 12. März 2026 um 9 Uhr einen Termin", "2026-03-12"),
        ("Morgen kommt der Maler", "2026-03-12"),
        ("Hat heute Morgen einen Termin", "2026-03-11"),
        ("Ist vom 3. bis 9. April im Urlaub", "2026-04-09"),
        ("Muss das Buch bis zum 25.3. abgeben", "2026-03-25"),
        ("Ist für zwei Wochen in Wien", "2026-03-25"),
        ("Il a rendez-vous le 1er avril à 9 h", "2026-04-01"),
        ("Elle est en congé du 3 au 9 avril", "2026-04-09"),
        ("Doit appeler la banque vendredi prochain", "2026-03-20"),
        ("Le colis arrive le 3 sept. 2026", "2026-09-03"),
        ("Tem consulta amanhã de manhã", "2026-03-12"),
        ("Tem dentista na sexta-feira", "2026-03-13"),
        ("A água vai estar cortada a 18 de março de 2026, das 9h às 12h", "2026-03-18"),
        ("Volta daqui a três dias", "2026-03-14"),
        ("Sleeps over on March 13 and needs a lift the next morning", "2026-03-14"),
        ("Takes 2 pills a day for ten days", "2026-03-21"),
        ("Away from March 16-20", "2026-03-20"),
        ("Report due 4/5", "2026-05-04"),
        ("Tiene que llamar a Julio mañana", "2026-03-12"),
        ("De baja hasta Julio", "2026-07-31"),
        ("Has a cold on March 11, 2026", "2026-03-11"),
        ("User asked for a reminder on March 11, 2026", "2026-03-11"),
    ],
)
def test_last_day_in_each_language(text, end):
    assert last_day(text, WEDNESDAY) == date.fromisoformat(end)


@pytest.mark.parametrize(
    "text",
    [
        "De baja durante un mes y medio",
        "De baja durante mes y medio",
        "On leave for a month and a half",
        "On leave for one and a half months",
        "On leave for 1.5 months",
        "Ist für anderthalb Monate krankgeschrieben",
        "En arrêt pendant un mois et demi",
        "De baixa durante um mês e meio",
        "用户请假一个半月",
    ],
)
def test_a_span_keeps_its_half(text):
    assert last_day(text, WEDNESDAY) == date(2026, 4, 27)


@pytest.mark.parametrize(
    "text",
    [
        # Names
        "Tiene que devolver 200 euros a Julio",
        "Tiene que llamar a Domingo",
        "Tiene la bici de Abril",
        "Hoy compra un regalo para Julio",
        "Needs a present for April",
        "Muss August das Geld geben",
        "Muss Herrn Freitag anrufen",
        "Doit rendre le livre d'Avril",
        "Precisa de um presente para Marco",
        "Vai morar no Rio de Janeiro",
        # Fractions and rates
        "Takes 1/2 tablet of bisoprolol",
        "Is on 3/4 of the dose",
        "Nimmt 1/2 Tablette",
        "每次吃1/2片",
        "Pays for fibre at 20 euros a month",
        "Practises for 2 hours a day",
        "Estudia durante 2 horas al día",
        "Übt für zwei Stunden pro Tag",
        "Court pendant une heure par jour",
        "Estuda durante duas horas por dia",
        # Starts
        "Shell access goes through Teleport as of November 24",
        "Shell access goes through Teleport as of November 24, 2026",
        "As of November 2026, tokens last 12 hours",
        "Works remotely from Monday, March 16",
        "The fee is 5 euros effective 2026-04-01",
        "Teletrabaja a partir del 24 de noviembre de 2026",
        "Teletrabaja a partir de mayo",
        "Arbeitet ab dem 24. November 2026 in Ulm",
        "À partir du 14/09/2026, il travaille à Lille",
        "Il travaille à Lille à compter du 24 novembre 2026",
        "Trabalha no Porto a partir de 24 de novembro de 2026",
        "2026年11月24日起改用跳板机登录",
        "从下周一开始在家办公",
        # Records
        "[cron:db-backup] 2026-03-11 run failed, disk full",
        "2026-03-11T03:00:02 backup aborted after 2 hours",
        "The backup failed on March 3",
        "The backup failed on Monday",
        "User signed for fibre at 20 euros a month on March 11, 2026",
        "El 11 de marzo de 2026 el bot dejó de responder durante dos horas",
        "Die Sicherung ist am 11. März 2026 fehlgeschlagen",
        "La sauvegarde a échoué le 11 mars 2026",
        "O backup falhou em 11 de março de 2026",
        "2026年3月11日备份失败了",
        # Languages that are not read
        "L'utente ha il dentista il 2026-03-20",
        "ユーザーは3月20日に歯医者に行く",
    ],
)
def test_no_deadline(text):
    assert last_day(text, WEDNESDAY) is None


@pytest.mark.parametrize(
    "text",
    [
        "Hatte heute Migräne",
        "A eu une migraine aujourd'hui",
        "Teve enxaqueca ontem",
        "今天偏头痛",
        "Il était malade hier",
        "User wrote in the chat that hoy tiene migraña",
        "Emicrania oggi",
        "Ha la febbre da stamattina",
        "Had vandaag migraine",
        "De gebruiker is ziek",
        "今日は頭痛がした",
        "Сегодня была мигрень",
        "Docker контейнер упал",
        "Miał migrenę",
        "오늘 두통",
        "Afgelopen dinsdag ziek geweest",
        "Settimana scorsa ha avuto la febbre",
    ],
)
def test_tied_to_day_in_any_language(text):
    assert is_tied_to_day(text)
    assert is_tied_to_day(text.lower())


@pytest.mark.parametrize(
    "text",
    [
        "Likes jazz",
        "Vegetariano",
        "Non-smoker",
        "Dan likes jazz",
        "Łukasz plays padel",
        "Yoga poses relieve tension",
        "Juega pádel",
        "HEARTBEAT_OK",
        "ERROR db-01 upstream timeout, retry limit hit",
        "git push --force-with-lease origin main",
        "User's grandfather is called Иван",
        "Der Nutzer trinkt jeden Morgen Kaffee",
        "Der Nutzer wohnt hier",
        "User's colleague Morgen is vegan",
        "La cita es el 3 de ago de 2026",
        "Le gusta Santo Domingo",
        "Il nage le lundi",
        "O usuário tem uma segunda casa",
        "用户每周五游泳",
    ],
)
def test_not_tied_to_day(text):
    assert not is_tied_to_day(text)
