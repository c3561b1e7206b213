"""Words that give away a language which memclean does not read. All are folded.

Other scripts need no list. A small word that a registered language has too is listed in both.
"""

from memclean.language.languages.base import listed

SMALL_WORDS = listed(
    # Italian, Catalan and Galician, Romanian
    """il di che non per gli della delle dei degli nel nella alla alle sono ho hanno molto anche
    piu suo questo questa dal dalla sul sulla ogni utente col
    amb els dels pel aquest aquesta molt usuari seva unha coa
    sunt pentru cu din fost foarte lui utilizatorul"""
    # Dutch, the Nordic languages, Finnish
    """ het een van niet geen voor naar zijn heeft wordt ook bij uit deze hij ik op te aan gebruiker
    och att ett inte ikke jag jeg har hade havde hadde till til med av af og pa ar som fra dag
    anvandaren
    ei oli olen kanssa etta mutta kayttaja"""
    # Slavic languages, Hungarian, Turkish, Indonesian, Vietnamese, Tagalog, Swahili
    """ jest sie nie oraz dla przez od ze jsem byl bylo nije az egy nem hogy
    bir ve bu icin ile degil cok yang dan tidak untuk dengan ini itu saya ke dari hari pengguna
    khong cua toi hom duoc nguoi ang ng mga kwa katika"""
)
# Registered languages have these too.
SHARED = listed(
    """una uno con del que les des els est este esta son ses mes dos usa era sin come pas nos sobre
    entre cada tres vive qui mai sua was had die den der dem das als over for man var hat war hier
    morgen met are care sau pro une tem per non van med col
    april august september november december oktober"""
)
# Today, yesterday and tomorrow.
DAY_WORDS = listed(
    """oggi ieri domani stamattina stamani stasera stanotte dopodomani avui ahir dema hoxe onte
    azi astazi vandaag gisteren vanavond vanochtend vanmorgen vanmiddag vannacht overmorgen
    idag igar imorgon ikvall imorgen tanaan eilen huomenna dzis dzisiaj wczoraj jutro dnes vcera
    zitra danas jucer tegnap holnap bugun yarin kemarin besok ngayon kahapon"""
)
# Letters that none of the registered languages has; not folded.
LETTERS = "[åøæðþıığşłąężźćńśčřšžěůőűășțơưđìò\u1ea0-\u1ef9]"
DENIAL = (
    r"\b(?:non?|mai|senza|niet|geen|nooit|inte|ikke|ei|nie|ne|nem|nu|degil|tidak|khong"
    r"|не|нет|ні|без|δεν|לא|لا|नहीं)\b|ない|ません|なかっ|않|안 |없|ไม่"
)
