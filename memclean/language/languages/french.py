"""French."""

from memclean.language.languages.base import COUNT, DAY, Language, listed, numbered, table

_YEAR = r"(?: 20\d\d)"
_MONTH = r"(?:<month>|<short_month>\b\.?)"
_UNITS = "<unit>s?"
_PERIOD = "(?:<weekend>|semaine|mois|annee|an)"
_USER = "utilisat(?:eur|rice)"

LANGUAGE = Language(
    code="fr",
    telltales=listed(
        """ne n pas plus jamais sans ou mais qui qu c j s y on se me ce cet cette ces il elle ils je
        nous vous leur chez depuis jusqu avant apres chaque tous toutes sont etait ete eu fait va
        doit veut aime prefere habite travaille utilise deux trois jour jours semaine mois ans hier
        soir matin aussi entre si ni mes non te"""
    ),
    day_words=listed("aujourd demain"),
    spelling=r"(?:[ldjn]|qu)['’]\w+|\w*[èùûîœ]\w*|\w+(?:eaux?|eux|ée|ées)",
    small_words=listed(
        """le la les l un une des du de d et est a au aux en dans pour par sur avec que son sa ses
        mon ma utilisateur utilisatrice tres"""
    ),
    conjunctions=listed("et ou"),
    openers=listed("le la les l un une il elle son sa ses"),
    plain_subject=listed(
        """l le la utilisateur utilisatrice il elle je j son sa mon ma maintenant desormais aussi
        toujours actuellement"""
    ),
    not_names=listed("utilisateur utilisatrice"),
    common_nouns=listed("maman papa mme dre ia"),
    names=table(
        """english anglais anglaise, spanish espagnol, german allemand, french francais francaise,
        chinese chinois, germany allemagne, spain espagne, england angleterre, switzerland suisse,
        london londres, geneva geneve, lisbon lisbonne, china chine, christmas noel,
        easter paques, vat tva, usa etats unis"""
    ),
    not_numbers=listed("neuf seconde secondes"),
    loose_numbers=table(
        """0 minuit, 2 second seconde paire double jumeaux, 9 neuf, 10 dizaine, 12 douzaine midi,
        15 quart quinzaine, 30 demi demie"""
    ),
    amounts=listed("demi demie moitie"),
    scales=table("1000 mille, 1000000 million millions"),
    measures=table(
        """mcg microgrammes, mg milligrammes, g gramme grammes, kg kilo kilos kilogrammes,
        lb/GBP livres, t tonne tonnes, ml millilitres, l litre litres, mm millimetres,
        cm centimetres, m metre metres, km kilometre kilometres, inch pouces, ha hectares, kB ko,
        MB mo, GB go, TB to, °C/°F degre degres, ms millisecondes, seconds seconde secondes,
        minutes minute minutes, hours heure heures, days jour jours, weeks semaine semaines,
        months mois, years an ans annee annees, EUR euro euros, USD/CAD/AUD/SGD dollar dollars,
        CHF franc francs, cent centimes"""
    )
    | {"pour cent": "%"},
    per="par|chaque",
    hour_mark="h|heures?",
    after_noon="apres-midi|soirs?|soiree|nuits?",
    denial="ne|n(?=['’])|(?<!ne )pas|jamais|sans|aucune?|ni|non",
    auxiliary="plus|de|d|du|des|la|l|une?|avec",
    the_user=f"(?:l['’])?{_USER} ",
    a_thing=f"(?:(?:le|la|les|son|sa|ses|mon|ma) |l['’])(?!{_USER})",
    a_relative=(
        "(?:(?:le|la|son|sa) |l['’])(?:frere|s(?:oe|œ)ur|(?:grand-|belle-|beau-)?(?:mere|pere)|fils"
        "|fille|femme|mari|epou(?:x|se)|conjointe?|compagn(?:e|on)|oncle|tante|cousine?|neveu|niece)"
    ),
    adverb=r"\w*ment",
    copula=" (?:est|a|était|avait)",
    after_a_name="est|a|était|ne|se|habite|travaille",
    joint="et|mais",
    opens_a_clause=(
        "est|sont|était|a|ont|avait|va|fait|doit|peut|veut|il|elle|ils|elles|ne|se|lui|aussi"
        "|[ns]['’]\\w+|[a-zéèêç]{2,}(?:e|it|nd) (?:une?|le|la|les|des|du|son|sa|ses|à|au|en|chez"
        r"|dans|tous|chaque|\d+|[A-Z]\w*)"
    ),
    first_person=r"[Jj]e \w+|[Jj]['’]\w+",
    abbreviations=listed("dr dre mme mlle av bd env tel janv fevr avr juil"),
    because="parce qu|(?<=, )car ",
    pause="pause|temporairement|provisoirement|suspendue?|pour le moment",
    recurrence="chaque|tou(?:te)?s les|hebdomadaire|mensuel(?:le)?|<every_weekday>|matins|soirs",
    change=(
        r"maintenant|desormais|dorenavant|(?:ne |n['’])\w+ plus|depuis|a partir d[eu]|au lieu d[eu]"
        "|auparavant|(?:demenag|remplac|chang|migr|quitt|arret|cess|augment|baiss|report|annul"
        "|renomm|abandonn|resili)ee?s?|passee? (?:a|au|de|chez)|vendue?|nouve(?:au|l|lle)[sx]?"
    ),
    wrapper="(?:souvenirs?|memoires?) (?:rappelee?s?|recuperee?s?|pertinente?s?)",
    recall=(
        r"assistante?(?: \w+){0,2} (?:rappele|rappelle|repete|s['’]est souvenue?)"
        "|(?:d['’]apres|selon) (?:sa|la|ma) memoire"
    ),
    month=numbered(
        """janvier, fevrier, mars, avril, mai, juin, juillet, aout, septembre, octobre, novembre,
        decembre"""
    ),
    short_month=numbered("janv, fevr fev, mars, avr, mai, juin, juil, aout, sept, oct, nov, dec"),
    doubtful=listed("mars avril mai"),
    before_a_date=r"en|\d+(?:er)?|fin|debut|mois d[e'’]",
    weekday=numbered("lundi, mardi, mercredi, jeudi, vendredi, samedi, dimanche"),
    every_weekday=numbered("lundis, mardis, mercredis, jeudis, vendredis, samedis, dimanches"),
    unit=table("hours heure, days jour nuit, weeks semaine, months mois, years an annee"),
    ordinal="er",
    range_joint="au|et",
    date_lead="le|du|au|<weekday>,?",
    calendar_day=rf"(?:{DAY} ?(?:[-–]|<range_joint>) ?)?{DAY} {_MONTH}{_YEAR}?",
    whole_month=f"{_MONTH}{_YEAR}|(?:en|fin|debut|mi|mois de|d['’]ici)[ -]<month>{_YEAR}?",
    whole_year=r"(?:en|d['’]ici|fin) 20\d\d",
    day_of_month=rf"(?:jusqu['’]au|avant le) \d{{1,2}}(?![\d:]|er| {_MONTH}|[/.-]\d)",
    day_after_tomorrow="apres-demain",
    today="aujourd['’ ]?hui|ce (?:matin|midi|soir)|cet apres-midi|cette nuit",
    tomorrow="demain",
    # With the article it is a habit: "le lundi".
    coming_weekday=r"(?<!\ble )(?<!chaque )<weekday>(?: prochain)?|<weekday> prochain",
    period=(
        f"(?:ce|cette|fin d[eu](?: la)?) {_PERIOD}(?: prochaine?)?"
        f"|{_PERIOD} (?:prochaine?|suivante?)"
    ),
    next_day="lendemain|jour suivant",
    span=(
        f"(?:{COUNT} |(?:<one> )?<half>-|<one> )(?:prochaine?s )?{_UNITS}"
        r"\b(?: <and_a_half>)?(?! <per> <unit>\b)"
    ),
    span_from_now="(?:dans|pendant|pour|durant|sous|d['’]ici|encore)(?: les)? <span>",
    one=listed("un une"),
    and_a_half="et demie?",
    half="demi",
    following="prochaine?|suivante?",
    weekend="week-?end|fin de semaine",
    start_lead=(
        "(?:depuis|des|apres|du|a (?:partir|compter|dater) d[eu'’]|en date du|commence|debute"
        "|en vigueur)(?: (?:le|la|ce|cette|en))*"
    ),
    start_trail="",
    past=(
        r"(?:a|ont|s['’]est) (?:pas |été )?(?:\w+(?:é|ée|és|ées)|eu|fait|pris|mis|vu|reçu|perdu"
        r"|subi|fini|vendu)|est (?:tombé|allé|arrivé|né|parti|mort)e?|était|avait"
    ),
    plan=r"doit|faut|veut|va|compte|prevue?|rappel\w*|rendez-vous|jusqu|reserve|sera|aura",
    looks_back=(
        rf"hier|il y a \w+ {_UNITS}|(?:<unit>|<weekday>|<weekend>) (?:dernier|derniere|passee?)"
        "|vient d[e'’]|recemment|tout a l['’]heure"
    ),
    its_day="hier|<today>",
    points_at_a_day="<today>|demain|hier|ce|cette|prochaine?|dernier",
    unplaceable=(
        "printemps|(?:l['’]|cet )ete|automne|hiver|noel|paques|trimestre|semestre|rentree"
        f"|nouvel ordre|(?:quelques|plusieurs) {_UNITS}|un <weekday>|du lundi au <weekday>"
    ),
    unread=(
        "<month>|jours|semaines?|mois|ans|annees?|quinzaine|prochaine?s?|suivante?s?"
        r"|le <weekday>(?! §)|(?:au|le) \d{1,2}\b(?![:.]\d| ?h)"
    ),
)
