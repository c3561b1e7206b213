"""Portuguese, of Portugal and of Brazil."""

from memclean.language.languages.base import COUNT, DAY, Language, listed, numbered, table

_YEAR = r"(?:,? (?:de )?20\d\d)"
_UNITS = "<unit>(?:e?s)?"
_PERIOD = "(?:<weekend>|semana|mes|ano)"
_USER = "(?:usuari[oa]|utilizadora?)"
# Alone, these are ordinals too, and a "quinta" is a farm.
_BARE_DAY = "(?:segunda|quarta|quinta|sexta)"

LANGUAGE = Language(
    code="pt",
    telltales=listed(
        """nao nem sem nunca ou mas mais ja ate desde sobre entre cada todos todas como quando onde
        porque ele ela eu me lhe foi era sao estao vai ha este nesta neste pelo pela gosta prefere
        quer mora vive trabalha usa toma faz teve fez dois duas tres dia dias semana mes ano anos
        agora tambem sempre assistente nada antes durante so te"""
    ),
    day_words=listed("hoje ontem anteontem amanha"),
    spelling=r"\w*[ãõ]\w*|\w+(?:dade|agem|inh[oa]s?)|\w{3,}ou",
    small_words=listed(
        """o a os as um uma de do da dos das em no na nos nas ao aos e que com por para se seu sua
        meu minha tem esta usuario usuaria utilizador utilizadora muito"""
    ),
    conjunctions=listed("e ou"),
    openers=listed("o a os as um uma ele ela seu sua"),
    plain_subject=listed(
        """o a ao usuario usuaria utilizador utilizadora ele ela eu seu sua meu minha agora ja
        tambem sempre ainda atualmente"""
    ),
    not_names=listed("usuario usuaria utilizador utilizadora assistente"),
    common_nouns=listed("mae pai dra sr sra ia"),
    names=table(
        """english ingles inglesa, spanish espanhol, german alemao, french frances,
        chinese chines, germany alemanha, spain espanha, england inglaterra, switzerland suica,
        france franca, london londres, lisbon lisboa, new nova, christmas natal, easter pascoa,
        vat iva, usa eua estados unidos"""
    ),
    not_numbers=listed(
        "segundo segundos segunda segundas quarta quartas quinta quintas sexta sextas"
    ),
    loose_numbers=table(
        """2 segundo segunda ambos ambas par casal gemeos, 4 quarta, 5 quinta, 6 sexta, 10 decada,
        12 duzia, 15 quinzena, 30 meia"""
    ),
    amounts=listed("meia meio metade"),
    scales=table("1000 mil, 1000000 milhao milhoes"),
    measures=table(
        """mcg microgramas, mg miligramas, g grama gramas, kg quilo quilos, lb/GBP libra libras,
        t tonelada toneladas, ml mililitros, l litro litros, mm milimetros, cm centimetros,
        m metro metros, km quilometro quilometros, mi milhas, inch polegadas, ha hectare hectares,
        MB/Mbit mega megas, GB/Gbit giga gigas, °C/°F grau graus, seconds segundo segundos,
        minutes minuto minutos, hours hora horas, days dia dias, weeks semana semanas,
        months mes meses, years ano anos, EUR euro euros, USD/CAD/AUD/SGD dolar dolares,
        BRL real reais, cent centimos centavos"""
    )
    | {"por cento": "%"},
    per="por|ao|cada",
    hour_mark="h|horas",
    after_noon="tardes?|noites?",
    denial="nao|nunca|jamais|sem|nem|nenhuma?",
    auxiliary="ja|mais|com",
    the_user=f"(?:o |a |ao )?{_USER} ",
    a_thing=f"(?:o|a|seu|sua|meu|minha) (?!{_USER})",
    a_relative=(
        "(?:(?:[oa] )?(?:seu|sua)|o|a) (?:irmao?|(?:filh|net|ti|prim|sobrinh|sogr|cunhad|espos"
        "|namorad|companheir)[oa]|mae|pai|avo|mulher|marido)"
    ),
    adverb=r"\w*mente",
    copula=" (?:é|tem|está|era|foi)",
    after_a_name="não|já|agora|nunca|é|está|tem|foi",
    joint="e|mas",
    opens_a_clause=(
        "é|são|era|foi|há|está|estão|tem|têm|vai|vão|faz|usa|mora|vive|trabalha|fala|gosta|deve"
        "|precisa|ele|ela|se|não|também|nunca|sempre"
        r"|[a-zç]+(?:[ae]m?|ou) (?:uma?|os?|as?|seu|sua|tod[oa]s|cada|em|n[oa]|com|\d+|[A-Z]\w*)"
    ),
    first_person=r"[Ee]u \w+",
    abbreviations=listed("dr dra sr sra eng av tel aprox pag ex"),
    because="porque|(?<=, )pois |já que",
    pause="pausa|pausou|temporariamente|por enquanto|suspens[oa]|um tempo d[eoa]",
    recurrence=(
        "cada|tod[oa]s [oa]s|tod[oa] (?:dia|semana|mes|<weekday>)|semanal(?:mente)?"
        "|mensal(?:mente)?|<every_weekday>|manhas|tardes|noites"
    ),
    change=(
        r"agora|ja nao|nao \w+ mais|desde|a partir d[eoa]|em vez d[eoa]|no lugar d[eoa]"
        "|(?:mud|troc|migr|atualiz|aument|baix|cancel|adi|alter|abandon)(?:ou|ad[oa]s?|aram)"
        "|(?:substitu|reduz|sub)(?:iu|id[oa]s?)|(?:deixou|parou) de|pass(?:a|ou) (?:a|para|de)"
        "|vendeu|nov[oa]s?"
    ),
    wrapper="(?:memorias?|lembrancas?|contexto) (?:recuperad[oa]s?|relevantes?)|da memoria",
    recall=(
        r"assistente(?: \w+){0,2} (?:(?:re)?lembr(?:ou|a)|recordou|repetiu|reiterou)"
        "|(?:segundo|de acordo com) (?:a )?(?:sua )?memoria"
    ),
    month=numbered(
        """janeiro, fevereiro, marco, abril, maio, junho, julho, agosto, setembro, outubro,
        novembro, dezembro"""
    ),
    short_month=numbered("jan, fev, mar, abr, mai, jun, jul, ago, set, out, nov, dez"),
    doubtful=listed("janeiro marco abril maio domingo domingos segunda quarta quinta sexta"),
    before_a_date=r"em|ate|desde|no|n?este|proxim[oa]|aos|\d+(?: de)?|(?:fim|final|mes) de",
    weekday=numbered(
        """segunda-feira segunda, terca-feira terca, quarta-feira quarta, quinta-feira quinta,
        sexta-feira sexta, sabado, domingo"""
    ),
    every_weekday=numbered("segundas, tercas, quartas, quintas, sextas, sabados, domingos"),
    unit=table("hours hora, days dia noite, weeks semana, months mes, years ano"),
    ordinal=r"\.?o",
    range_joint="a|e|ate",
    date_lead="dia|em|ate|a|de|desde|para|<weekday>,?",
    calendar_day=(
        rf"(?:{DAY} ?(?:[-–]|<range_joint>) ?)?{DAY} (?:(?:de )?<month>|de <short_month>)\b{_YEAR}?"
    ),
    whole_month=f"<month>{_YEAR}|(?:em|(?<!partir )(?<!rio )de|ate|para|este) <month>{_YEAR}?",
    whole_year=r"(?:em|ate|para) 20\d\d",
    day_of_month=r"(?:no|ate(?: a?o)?) dia \d{1,2}(?![\d:]| (?:de|a|e) |[/.-]\d)",
    day_after_tomorrow="depois de amanha",
    today="hoje(?! em dia)|n?esta (?:manha|tarde|noite|madrugada)",
    tomorrow="amanha",
    coming_weekday=(
        rf"(?:proxim[oa] <weekday>|(?<!tod[oa] )(?<!cada )(?!{_BARE_DAY}\b(?!-feira))<weekday>"
        rf"|(?:n?esta|ate|na(?! quinta)) {_BARE_DAY}(?=[.,;]|$| (?:as?|de manha|que)\b))"
        "(?: que vem)?"
    ),
    period=(
        f"(?:n?est[ea]|proxim[oa]|(?:fim|final) d[oa]) {_PERIOD}|{_PERIOD} (?:que vem|seguinte)"
    ),
    next_day="(?:dia|manha) seguinte",
    span=(
        rf"(?:(?:proxim[oa]s )?(?:{COUNT}|<one>|<half>) {_UNITS}\b(?: <and_a_half>)?"
        r"|<unit> <and_a_half>)(?! <per> <unit>\b)"
    ),
    span_from_now="(?:em|dentro de|daqui a|durante|por|proxim[oa]s) <span>",
    one=listed("um uma"),
    and_a_half="e mei[oa]",
    half="mei[oa]",
    following="proxim[oa]|que vem|seguinte",
    weekend="(?:fim|final) de semana",
    start_lead=(
        "(?:desde|apos|(?:a partir|a contar|depois) d[eoa]|comeca|em vigor)"
        "(?: (?:o|a|as|em|no|na|dia|est[ea]|proxim[oa]))*"
    ),
    start_trail=" em diante",
    past=r"\w{2,}(?:ou|aram|eram|iram|iu|ava)|\w{3,}eu|foi|foram|teve|fez|esteve|houve|deu",
    plan=r"tem (?:que|de)|precisa|preciso|deve|quer|vai|lembr\w+|ate|marc(?:ou|ad[oa])|reserv\w+",
    looks_back=(
        rf"(?:ante)?ontem|(?:ha|faz) \w+ {_UNITS}|{_UNITS} atras|(?:<unit>|<weekday>) passad[oa]"
        f"|acab(?:a|ou) de|ha pouco|recentemente|n?(?:a|esta) {_BARE_DAY}"
    ),
    its_day="hoje|ontem|n?esta (?:manha|tarde)",
    points_at_a_day="hoje|ontem|amanha|n?est[ae]|proxim[oa]",
    unplaceable=(
        "primavera|verao|outono|inverno|natal|pascoa|carnaval|trimestre|semestre|novo aviso"
        f"|(?:uns|umas|alguns|algumas|vari[oa]s) {_UNITS}|(?:n?uma?|qualquer) <weekday>"
        "|de segunda a <weekday>"
    ),
    unread=(
        "<month>|<weekday>|dias|(?:semana|ano)s?|mes(?:es)?|quinzena|proxim[oa]s?|seguintes?"
        r"|que vem|(?:dia|ate|a) \d{1,2}\b(?![:.]\d| ?h)|para ¤"
    ),
)
