"""German."""

from memclean.language.languages.base import COUNT, DAY, Language, listed, numbered, table

_YEAR = r"(?:,? 20\d\d)"
_MONTH = r"(?:<month>|<short_month>\b\.?)"
_UNITS = "<unit>(?:e?n|e|s)?"
_PERIOD = "(?:<weekend>|woche|monats?|jahr(?:es)?)"
_ARTICLE = "(?:de[rmns]|die|das|(?:k?ein|sein|ihr|mein|unser|dies|jed)(?:e[rmns]?)?)"
_USER = "(?:be)?nutzer(?:in|s)?"
_PART_OF_DAY = "(?:morgen|vormittag|mittag|nachmittag|abend|nacht)"

LANGUAGE = Language(
    code="de",
    capital_nouns=True,
    telltales=listed(
        """nicht kein keine keinen nie ohne oder aber auch noch nur schon jetzt bis seit ab nach vor
        uber um aus als wie wenn dass weil wird wurde werden war hatte haben sind kann muss soll
        will mag mochte nutzt wohnt arbeitet jeden jede jedes morgen hier sich ich er sie es so an
        was des du zwei drei pro nachste nachsten diese diesen"""
    ),
    day_words=listed("heute gestern vorgestern ubermorgen"),
    spelling=r"\w*ß\w*|\w+(?:ungen|keit|heit|lich|isch)",
    small_words=listed(
        """der die das den dem des ein eine einen einem einer und ist hat in im am mit von vom zu
        zum zur fur auf bei beim sein seine ihr ihre nutzer nutzerin benutzer sehr"""
    ),
    conjunctions=listed("und oder"),
    openers=listed("der die das ein eine er sie sein seine ihr ihre nutzer nutzerin benutzer"),
    plain_subject=listed(
        """der die das dem den nutzer nutzerin benutzer benutzerin er sie es ich sein seine ihr ihre
        mein meine jetzt noch auch immer derzeit"""
    ),
    not_names=listed("nutzer nutzers nutzerin benutzer benutzers benutzerin assistent uhr"),
    common_nouns=listed(
        """mama papa oma opa herr frau wlan ki hause kaffee tee milch wasser fleisch fisch brot bier
        wein zucker sport musik urlaub arbeit geld zeit kinder mal morgen abend mittag nacht"""
    ),
    before_a_noun=rf"(?:{_ARTICLE}|am|im|zum|zur|beim|vom|ins|pro|als|\d+)(?: [a-z]+e[rmns]?)?",
    noun=r"\w+(?:ung|heit|keit|schaft|ion|tat|ie|nis|unterricht|termin|schmerz)(?:e?n)?",
    names=table(
        """english englisch, spanish spanisch, german deutsch, french franzosisch,
        chinese chinesisch, italian italienisch, germany deutschland, spain spanien,
        france frankreich, italy italien, switzerland schweiz, munich munchen, vienna wien,
        cologne koln, geneva genf, lisbon lissabon, christmas weihnachten, easter ostern,
        ups usv, vat mwst"""
    ),
    numbers=table("5 funf, 12 zwolf"),
    not_numbers=listed("achte achten"),
    loose_numbers=table(
        """0 mitternacht, 1 eine einen einem einer einmal, 2 zweimal beide paar zwillinge,
        3 dreimal, 4 viermal, 5 funfmal, 12 dutzend mittag, 15 viertel, 30 halb halbe"""
    ),
    amounts=listed("halb halbe zweimal dreimal viermal"),
    scales=table("1000 tausend, 1000000 million millionen mio"),
    measures=table(
        """mcg mikrogramm, mg milligramm, g gramm, kg kilo kilogramm, lb/GBP pfund, t tonnen,
        ml milliliter, l liter, mm millimeter, cm zentimeter, m meter metern, km kilometer,
        mi meilen, inch zoll, ha hektar, MB megabyte, GB gigabyte, TB terabyte, W watt, V volt,
        % prozent, °C/°F grad, ms millisekunden, seconds sekunde sekunden, minutes minute minuten,
        hours stunde stunden std, days tag tage tagen, weeks woche wochen,
        months monat monate monaten, years jahr jahre jahren, EUR euro, USD/CAD/AUD/SGD dollar,
        CHF franken, cent cent"""
    ),
    per="pro|je|im|am|jede[ns]?",
    hour_mark="uhr",
    after_noon="(?:nachmittag|abend|nacht)s?",
    denial="nicht|nichts|kein(?:e[rmns]?)?|nie|niemals|ohne|weder",
    auxiliary="mehr|ein(?:e[rmns]?)?|mit",
    the_user=f"(?:der |die |dem )?{_USER} ",
    a_thing=f"{_ARTICLE} (?!{_USER})",
    a_relative=(
        "(?:der|die|seine?|ihre?) (?:bruder|schwester|(?:gross|schwieger)?(?:mutter|vater)|sohn"
        "|tochter|(?:ehe)?(?:frau|mann)|partner(?:in)?|onkel|tante|cousine?|oma|opa|nichte|neffe)"
    ),
    adverb="inzwischen|mittlerweile|seitdem|neuerdings|heute|gestern",
    copula=" (?:ist|hat|war|hatte)",
    after_a_name="ist|hat|war|hatte|wohnt|arbeitet",
    joint="und|aber|sowie",
    opens_a_clause=(
        "ist|sind|war|hat|haben|hatte|wird|kann|muss|soll|will|mag|darf|er|sie|es|seine?|ihre?"
        "|auch|nie|immer|(?!nicht|mit|seit|jetzt)[a-zäöüß]{3,}t"
    ),
    first_person=r"[Ii]ch \w+",
    abbreviations=listed("dr prof hr fr nr str bzw ca usw ggf inkl evtl vgl z b okt dez"),
    because="(?<=, )(?:weil|denn) ",
    pause="pausiert|pause|vorubergehend|vorerst|zeitweise|auf eis",
    recurrence=(
        "jede[nrs]?|taglich|wochentlich|monatlich|<every_weekday>|morgens|abends|nachmittags"
    ),
    change=(
        r"jetzt|nun|inzwischen|mittlerweile|neuerdings|(?:nicht|kein\w*)(?: \w+){0,2} mehr|seit"
        "|seitdem|ab sofort|(?:an)?statt|stattdessen|fruher|(?:um)?gezogen|gewechselt|ersetzt"
        "|umgestellt|umgestiegen|geandert|gekundigt|aufgehort|verschoben|erhoht|gesenkt|verkauft"
        "|umbenannt|migriert|aktualisiert|neue[rmns]?"
    ),
    wrapper="(?:abgerufene|relevante|gespeicherte) erinnerung(?:en)?|aus dem gedachtnis",
    recall=(
        r"assistent(?:in)?(?: \w+){0,4} (?:erinnerte?|wiederholte?)"
        "|laut (?:seinem |dem )?(?:gedachtnis|erinnerung)|wurde daran erinnert"
    ),
    month=numbered(
        """januar janner, februar, marz maerz, april, mai, juni, juli, august, september, oktober,
        november, dezember"""
    ),
    short_month=numbered("jan, feb, mrz, apr, mai, jun, jul, aug, sep sept, okt, nov, dez"),
    doubtful=listed("mai juli august"),
    weekday=numbered("montag, dienstag, mittwoch, donnerstag, freitag, samstag sonnabend, sonntag"),
    every_weekday=numbered(
        "montags, dienstags, mittwochs, donnerstags, freitags, samstags, sonntags"
    ),
    unit=table("hours stunde, days tag nacht, weeks woche, months monat, years jahr"),
    ordinal=r"\.",
    range_joint="bis(?: zum)?|und",
    date_lead="am|bis|zum|vom|ab|seit|den|<weekday>,?",
    calendar_day=rf"(?:{DAY} ?(?:[-–]|<range_joint>) ?)?{DAY} ?{_MONTH}{_YEAR}?",
    whole_month=f"{_MONTH}{_YEAR}|(?:im|bis|anfang|mitte|ende|diesen|nachsten) <month>{_YEAR}?",
    whole_year=r"(?:bis|im jahr|ende) 20\d\d",
    day_of_month=rf"(?:am|bis zum) \d{{1,2}}\.(?!\d| ?(?:{_MONTH}|[-–]|bis|und|stock|tag))",
    day_after_tomorrow="ubermorgen",
    today=f"heute(?: {_PART_OF_DAY})?|heutige[nrms]?",
    tomorrow=r"(?<!\bam )(?<!jeden )(?<!guten )(?<!\bden )(?<!gestern )(?<!tag )morgen",
    coming_weekday=(
        "(?<!jeden )(?<!herr )(?<!herrn )(?<!frau )(?:(?:nachste|kommende)[nr] )?<weekday>"
        f"{_PART_OF_DAY}?"
    ),
    period=f"(?:(?:diese|nachste|kommende)[nrsm]?|ende de[rs]) {_PERIOD}|am <weekend>",
    next_day="(?:nachsten|folgenden) (?:tag|morgen)|folgetag|tag (?:danach|darauf)",
    span=(
        f"(?:nachsten )?(?:{COUNT}|(?:<one> )?<half>|<and_a_half>|<one>) (?:weitere )?{_UNITS}"
        r"\b(?! <per> <unit>\b)"
    ),
    span_from_now=(
        r"(?:in|fur|binnen|innerhalb von|noch|nachsten) (?:<span>|\w+einhalb)|<span> lang"
    ),
    one=listed("ein eine einen einem einer"),
    and_a_half="anderthalb|eineinhalb",
    half="halbe[nsr]?",
    following="(?:nachste|kommende)[nrsm]?",
    weekend="wochenende",
    start_lead="(?:ab|seit|nach|vom|von|stand:?|beginnt|mit wirkung zum)(?: (?:dem|am|im|diesem))*",
    start_trail=r" an\b(?! \w)",
    past=(
        "war|waren|hatte|hatten|wurde|wurden|gab|ging|kam|fiel|schlug"
        r"|(?:ab|an|auf|aus|ein|um|fehl)?ge\w{3,}(?:t|en)|\w+(?:ier|ch|g|k|l|f)te"
    ),
    plan=r"muss|soll|will|mochte|wird|plant|geplant|termin|\w+termin|erinner\w+|bis|gebucht",
    looks_back=(
        f"(?:vor)?gestern|(?:letzte|vergangene|vorige)[nrs]? (?:{_UNITS}|<weekday>|<weekend>)"
        rf"|vor \w+ {_UNITS}|gerade|soeben|vorhin|kurzlich|neulich"
    ),
    its_day="heute|gestern",
    points_at_a_day="heute|gestern|(?:diese|nachste|letzte)[nrs]?",
    unplaceable=(
        "fruhling|fruhjahr|sommer|herbst|winter|weihnachten|ostern|quartal|semester|auf weiteres"
        rf"|\w*ferien|(?:einige|paar|mehrere|wenige)n? {_UNITS}|einem <weekday>|montag bis freitag"
    ),
    unread=(
        r"<month>|tagen?|wochen?|monat(?:e|en|s)?|jahr(?:e|en|es)?|\w*nachste[nrsm]?|kw|\w*einhalb"
        r"|(?:monats|jahres)ende|(?:zum|am|den) \d{1,2}\b(?![:.]\d\d\b(?!\.)| uhr)"
    ),
)
