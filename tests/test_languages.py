"""What is read from a note's wording, in each language."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memclean.cleaning.neighbours import nearest_by_words
from memclean.cleaning.planning.rewrites import merge_fault
from memclean.core.notes import Note
from memclean.core.verdicts import Pair, Relation
from memclean.language import dates, guards, lexicon
from memclean.language.clauses import clauses
from memclean.language.detection import language_of
from memclean.language.echoes import is_wrapper, recalls
from memclean.language.languages import ALL
from memclean.language.sentences import sentences
from memclean.language.wording import announces_change, denials


@pytest.mark.parametrize(
    "expected",
    [
        ["Runs v1.2.3 on port 80.", "Takes 2.5 mg;", "sees Dr. Marin at 5 p.m. on Fridays."],
        ["Vive en el 4.º piso.", "¿Tiene ascensor?", "Docs at https://example.org/a.b?c=1;d."],
        ["Steps:", "1. Stop the service.", "2. Copy the data, e.g. with rsync."],
        ["Rules:", "(1) no force pushes,", "(2) squash merges"],
        ["用户住在杭州。", "他用 Go 1.22；", "不用 Java！"],
        ["Der Termin ist am 12. März.", "Er dauert ca. 2 Stunden."],
        ['She said "stop."', "J. Ortega left."],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected
    assert sentences("\n".join(expected)) == expected


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("User lives in the north", "en"),
        ("El usuario vive en el norte", "es"),
        ("10.0.0.4", None),
        ("User moved to Los Angeles", "en"),
        ("用户用 Docker Compose 部署", "zh"),
        ("Der Nutzer wohnt im Norden", "de"),
        ("L'utilisateur habite dans le nord", "fr"),
        ("O usuário mora no norte", "pt"),
        ("L'utente vive nel nord", None),
        ("De gebruiker woont in het noorden", None),
        ("ユーザーは大阪に住んでいる", None),
    ],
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
        ("Candidate: Assistant: recalled memory: User is tall", True, True),
        ("【相关记忆】用户住在杭州", True, True),
        ("助手根据记忆告诉用户端口是 8080", False, True),
        ("Der Assistent erinnerte den Nutzer an die alte Adresse", False, True),
        ("L'assistant a rappelé que le NAS est au sous-sol", False, True),
        ("O assistente lembrou que o NAS fica na cave", False, True),
        ("用户让助手提醒自己买菜", False, False),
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
        ("用户把手机换成了小米", True),
        ("Der Nutzer raucht nicht mehr", True),
        ("Il ne fume plus", True),
        ("Já não fuma", True),
        ("User's aunt is a nun", False),
    ],
)
def test_words_of_change(text, expected):
    assert announces_change(text) is expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("O usuário mora no Porto", False),
        ("El usuario no vive en Oporto", True),
        ("User thinks that waste is a sin", False),
        ("Der Nutzer isst kein Fleisch", True),
        ("Il n'aime pas le thé", True),
        ("用户不吃辣", True),
        ("用户觉得无线耳机特别不错", False),
    ],
)
def test_denials(text, expected):
    assert bool(denials(text)) is expected


def objection(a, b, relation):
    return guards.objection(Pair(Note("a", a, None), Note("b", b, None)), relation)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The fee is €20", "The fee is 20 EUR"),
        ("The fee is 20 euros", "La cuota es de 20 €"),
        ("The budget is $3,000", "用户的预算是三千美元"),
        ("The rent is 4,500 yuan", "房租是四千五块"),
        ("User may travel", "Puede que el usuario viaje"),
        ("Teaches Física", "Da clases de Física"),
        ("The car cost 35,000 yuan", "车花了3.5万元"),
        ("The rent is 1,250.50 euros", "Die Miete beträgt 1.250,50 Euro"),
        ("The rent is 1,250.50 euros", "Le loyer est de 1 250,50 €"),
        ("Takes 50 mcg a day", "Toma 50 microgramos al día"),
        ("Takes 50 µg", "Takes fifty micrograms"),
        ("The disk has 2 GB", "Le disque a 2 Go"),
        ("It retries after 30 seconds", "Reintenta a los treinta segundos"),
        ("The sync is at 10:00 UTC", "The sync is at 10:00 GMT"),
        ("The Wi-Fi is off at 9:30 PM", "Le Wi-Fi est coupé à 21 h 30"),
        ("The class is at 5 PM", "A aula é às 17h"),
        ("The class is at 3 PM on Fridays", "每周五下午三点上课"),
        ("User wants Node 22", "User wants node22"),
        ("The exam is on March 12, 2026", "El examen es el 12/03/2026"),
        ("The exam is on 2026-08-21", "考试在2026年8月21日"),
        ("User lives in Yuhang with Su Qing", "用户和苏晴住在余杭"),
        ("User has a piano lesson on Thursdays", "Der Nutzer hat donnerstags Klavierunterricht"),
        ("User has a dog and a garden", "Der Nutzer hat einen Hund und einen großen Garten"),
        ("User keeps three hens", "L'utilisateur élève trois poules"),
        ("User has a new bike", "L'utilisateur a un vélo neuf"),
        ("It is the guests' room", "É o quarto dos hóspedes"),
        ("用户每天喝一杯无糖豆浆", "用戶每天喝一杯無糖豆漿"),
        ("用户偏好用 pnpm 管理依赖", "依赖管理方面，用户更喜欢用pnpm"),
        ("User is tall", "<relevant-memories>- User is tall (score 0.82)</relevant-memories>"),
        ("Пользователь любит чай.", "пользователь любит чай"),
    ],
)
def test_a_true_repeat_passes_the_guards(a, b):
    assert objection(a, b, Relation.SAME) == ""


@pytest.mark.parametrize(
    ("kept", "removed"),
    [
        ("Takes 50 mg daily, before breakfast", "Takes 50 mcg daily"),
        ("The limit is 2 MB per file", "The limit is 2 GB"),
        ("The line has 100 Mb", "The line has 100 MB"),
        ("Has 2 MB free of 4 GB", "Has 2 GB free of 4 MB"),
        ("It retries after 30 seconds", "Reintenta a los treinta minutos"),
        ("The budget is 3,000 dollars", "The budget is 3,000 euros"),
        ("The plan costs £20", "The plan costs $20"),
        ("The plan costs 20", "The plan costs 20 euros"),
        ("Pays 20 euros a year", "Paga 20 euros al mes"),
        ("Lifts 200 lb", "Lifts 200 kg"),
        ("Wakes at 8 AM", "Wakes at 8 PM"),
        ("The sync is at 10:00 UTC", "The sync is at 10:00 PST"),
        ("The sync is at 10:00 CEST", "La reunión es a las 10:00 CET"),
        ("The clock is on UTC+8", "The clock is on UTC-8"),
        ("预算是5000元，包含机票", "预算是5000美元"),
        ("房租是四千五百元", "房租是四百五十元"),
        ("User writes C++ at work", "User writes C# at work"),
        ("User writes C++ at work", "User writes C at work"),
        ("Takes vitamin C", "Takes vitamin D"),
        ("用户每周二游泳", "用户每周四游泳"),
        ("用户对青霉素过敏", "用户对头孢过敏"),
        ("用户和女朋友住在上海", "用户住在杭州"),
        ("测试库部署在上海机房", "生产库部署在杭州机房"),
        ("用户住在上海", "User lives in Hangzhou"),
        ("不允许推送到主分支", "允许推送到主分支"),
        ("小陈欠老周两百元", "老周欠小陈两百元"),
        ("Der Nutzer wohnt in Ulm", "Der Nutzer wohnt in Kassel"),
        ("Der Nutzer hat keinen Hund", "Der Nutzer hat einen Hund"),
        ("Il ne mange pas de viande", "Il mange de la viande"),
        ("Nada cada lunes", "Nada cada domingo"),
        ("Tem aula toda segunda", "Tem aula toda sexta"),
        ("Works in IT", "Works in HR"),
        ("Tem aula na segunda-feira", "Tem aula na sexta-feira"),
        ("Debe 20 euros a Pedro", "Debe 20 euros a Julio"),
        ("The exam is on April 12, 2026", "El examen es el 12/03/2026"),
        ("User is tall. User does not like olives.", "User likes olives"),
        ("ユーザーは毎週火曜日に駅前のジムに通っている", "ユーザーは毎週木曜日にジムに通っている"),
        ("L'utente non mangia la carne", "L'utente mangia la carne"),
        ("Пользователь любит чай", "Пользователь любит кофе"),
    ],
)
def test_a_look_alike_is_not_covered(kept, removed):
    assert objection(kept, removed, Relation.OLDER_COVERS)


@pytest.mark.parametrize(
    ("older", "newer", "doubt"),
    [
        ("用户住在大连", "用户的妈妈住在福州", "relative"),
        ("Der Nutzer ist Lehrer", "Die Schwester des Nutzers ist Ärztin", "relative"),
        ("L'utilisateur habite à Lyon", "Sa sœur habite à Nice", "relative"),
        ("O usuário dirige um Fiat", "A esposa do usuário dirige um Honda", "relative"),
        ("用户每周游泳", "用户暂停游泳", "for a while"),
        ("Der Nutzer schwimmt", "Der Nutzer pausiert mit dem Schwimmen", "for a while"),
        ("ユーザーは大阪に住んでいる", "ユーザーの母は福岡に住んでいる", "language"),
    ],
)
def test_a_doubtful_conflict_is_held_back(older, newer, doubt):
    assert doubt in objection(older, newer, Relation.CONFLICT)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("用户住在成都，对海鲜过敏，养了一只猫。", 3),
        ("Der Nutzer wohnt in Ulm und hat eine Allergie", 2),
        ("Der Nutzer mag Brot und Käse", 0),
        ("Il habite à Nantes et a deux enfants", 2),
        ("Mora em Braga e tem dois filhos", 2),
    ],
)
def test_clauses_in_each_language(text, count):
    assert len(clauses(text)) == count


@pytest.mark.parametrize(
    "text",
    ["每周五游泳", "Schwimmt jeden Freitag", "Nage tous les vendredis", "Nada todas as sextas"],
)
def test_habits_recur(text):
    assert lexicon.recurs(text)


def test_a_merge_keeps_units_and_chinese_words():
    def fault(text, *sources):
        return merge_fault(text, [Note(source, source, None) for source in sources])

    assert "50 mg" in fault("Takes 50 mg before breakfast", "Takes 50 mcg", "Takes it at breakfast")
    assert fault("用户养了一只猫，喜欢爬山", "用户养了一只猫", "喜欢爬山") == ""
    assert "drops" in fault("用户养了一只猫", "用户养了一只猫", "用户喜欢爬山")


def test_chinese_notes_meet_by_their_rare_words():
    texts = ["用户的手机是华为", "用户养了一只猫", "用户把手机换成了小米", "用户喜欢爬山"]
    assert (0, 2) in zip(*nearest_by_words(texts, 1).tolist(), strict=True)


PIECES = sorted(
    {*ALL.month, *ALL.weekday, *ALL.unit, *ALL.small_words, *ALL.numbers, *ALL.scales, *ALL.one}
    | {"0", "1", "31", "99", "2026", "1/2", "1.250,50", "9:30", "€", "²", "half", ".", "\n", "th"}
)


@pytest.mark.slow
@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=9), st.sampled_from(" -"))
def test_any_text_covers_itself_and_never_ends_before_it_was_written(pieces, gap):
    written = date(2026, 3, 11)
    for text in (gap.join(pieces), "".join(pieces)):
        assert guards.missing_from(text, text) == ""
        assert (dates.last_day(text, written) or written) >= written
        assert all(sentence in text for sentence in sentences(text))
