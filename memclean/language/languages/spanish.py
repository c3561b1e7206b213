"""Spanish."""

from memclean.language.languages.base import COUNT, DAY, Language, listed, numbered, table

_YEAR = r"(?:[.,]? (?:del? )?20\d\d)"
_MONTH = "(?:<month>|<short_month>)"
_UNITS = "<unit>(?:e?s)?"
_PERIOD = "(?:<weekend>|semana|mes|ano)"

LANGUAGE = Language(
    code="es",
    telltales=listed(
        """a o no ni sin ya pero como cuando donde porque desde hasta sobre entre cada todos todas
        me te les nos ha han hay son era fue va estan este usuario usuaria asistente gusta gustan
        prefiere quiere vive trabaja usa toma hace lleva dos tres dia dias semana mes ano anos
        ahora tambien siempre nunca mas tu si nada antes durante solo van"""
    ),
    day_words=listed("hoy ayer anoche anteayer manana"),
    spelling=r"\w*ñ\w*|\w+(?:ción|sión|dad|ió)",
    small_words=listed(
        "el la los las del de en y es un una que con por para su sus al se le mi lo tiene esta muy"
    ),
    conjunctions=listed("y e o u"),
    openers=listed("el la los las un una su al"),
    plain_subject=listed(
        "a al el la su mi usuario usuaria yo ella ahora ya tambien siempre actualmente"
    ),
    not_names=listed("usuario usuaria"),
    common_nouns=listed("dra ia"),
    names=table(
        """english ingles inglesa, spanish espanol espanola castellano, german aleman alemana,
        french frances francesa, dutch neerlandes holandes, greek griego griega, swedish sueco,
        chinese chino china, polish polaco, basque euskera vasco, germany alemania, spain espana,
        england inglaterra, scotland escocia, switzerland suiza, sweden suecia, greece grecia,
        netherlands holanda paises bajos, morocco marruecos, london londres, geneva ginebra,
        new nueva, christmas navidad navidades, easter pascua semana santa, european europeo,
        british britanico britanica, ups sai, vat iva, japan japon, france francia,
        italy italia, usa eeuu ee uu estados unidos"""
    ),
    numbers=table("21 veintiun, 22 veintidos, 23 veintitres, 26 veintiseis"),
    not_numbers=listed("once segundo segundos"),
    loose_numbers=table(
        """0 medianoche, 2 segundo ambos ambas par, 10 decada, 11 once, 12 docena mediodia,
        30 media"""
    ),
    amounts=listed(""),
    scales=table("1000 mil, 1000000 millon millones"),
    measures=table(
        """mcg microgramo microgramos, mg miligramo miligramos, g gramo gramos, kg kilo kilos
        kilogramos, lb/GBP libra libras, oz onzas, t tonelada toneladas, ml mililitros,
        l litro litros, mm milimetros, cm centimetros, m metro metros, km kilometro kilometros,
        mi milla millas, inch pulgadas, ha hectarea hectareas, MB/Mbit mega megas,
        GB/Gbit giga gigas, TB tera teras, W vatios, V voltios, °C/°F grado grados,
        ms milisegundos, seconds segundo segundos, minutes minuto minutos, hours hora horas,
        days dia dias, weeks semana semanas, months mes meses, years ano anos, EUR euro euros,
        USD/CAD/AUD/SGD dolar dolares, CNY yuanes, JPY yenes, CHF francos, MXN peso pesos,
        cent centimos centavos"""
    )
    | {"por ciento": "%"},
    per="al|a la|por|cada",
    hour_mark="h",
    after_noon="tardes?|noches?",
    denial="no|nunca|jamas|tampoco|sin|ni",
    auxiliary="ya",
    the_user="(?:el |la |al )?usuari[oa] ",
    a_thing="(?:el|la|mi|su) (?!usuari)",
    a_relative=(
        "(?:su|el|la) (?:(?:herman|hij|abuel|niet|ti|prim|sobrin|suegr|cunad|espos)[oa]"
        "|madre|padre|mama|papa|mujer|marido|pareja)"
    ),
    adverb=r"\w*mente",
    copula=" (?:es|tiene|está|era|fue)",
    after_a_name="no|ya|ahora|nunca|se|ha|es|está|tiene",
    joint="y|pero",
    opens_a_clause=(
        "es|son|era|fue|ha|hay|está|están|tiene|tienen|va|van|hace|lleva|usa|vive|trabaja|habla"
        "|debe|necesita|se|me|le|les|lo|no|su|sus|también|nunca|siempre"
        "|[a-zñ]+[aeó]n? (?:una?|el|la|los|las|su|sus|tod[oa]s?|amb[oa]s|cada"
        r"|en|a|al|con|como|\d+|[A-Z]\w*)"
    ),
    first_person="",
    abbreviations=listed("dr dra sr sra srta dna ud uds avda av num tel aprox pag ej dpto"),
    because="porque|ya que|puesto que",
    pause="pausa|temporalmente|un descanso de",
    recurrence="cada|tod[oa]s l[oa]s|mananas|tardes|noches|los <every_weekday>",
    change=(
        "ahora|ya no|desde|a partir del?|en (?:vez|lugar) del?|antes (?:era|estaba|tenia|usaba)"
        "|(?:cambi|mud|migr|reemplaz|actualiz|traslad|aument|cancel|aplaz|renombr|abandon|retir"
        "|baj)(?:o|ad[oa]s?|aron)|(?:sustitu|sub)(?:yo|ye|io|id[oa]s?)|redujo|reducid[oa]"
        "|dej(?:o|ado|aron) de|pas(?:a|o|ado|aron) (?:al?|de)|vendi(?:o|do)|nuev[oa]s?"
    ),
    wrapper="(?:memorias?|recuerdos?|contexto) (?:recuperad[oa]s?|relevantes?)|de la memoria",
    recall=(
        r"(?:asistente|agente)(?: \w+){0,2} (?:recordo|recuerda|recordado|repitio|repite|reitero)"
        "|se le recordo|segun (?:su|la|mi|sus|mis) (?:memoria|recuerdos)"
    ),
    everyday=listed(
        """algo aqui asi como cosa cosas cual cuando donde entonces era eres esa ese eso estas
        este esto estoy fue ha hace hacer hay he mas me mucho muy o pero porque pues ser si sobre
        soy tambien tan tengo todo va vamos ver voy ya"""
    ),
    pleasantries=listed(
        """acuerdo adios alegro bien buena buenas bueno buenos claro encantado entendido estupendo
        favor fenomenal genial gracias hola jaja luego nada perfecto saludos tal vale venga"""
    ),
    oneself=listed("yo mi mis nos nosotros nuestro nuestra soy estoy tengo"),
    listener=listed("tu tus te ti usted"),
    greeting="buen[oa]s (?:dias|tardes|noches)",
    time_of_day="(?:manana|tarde|noche)s?|mediodia|madrugada",
    decision="decid(?:i|ido|imos)|elijo|prefiero|nunca|recuerda|pon|usa|alergic[oa]|plazo",
    correction="cambia(?:l[oa])?|mejor|sube(?:l[oa])?|baja(?:l[oa])?|en realidad|al final|vuelve a",
    failure="error|fall(?:a|o|ado|ido)|denegado|rechazad[oa]",
    month=numbered(
        """enero, febrero, marzo, abril, mayo, junio, julio, agosto, septiembre setiembre, octubre,
        noviembre, diciembre"""
    ),
    short_month=numbered("ene, feb, mar, abr, may, jun, jul, ago, sep sept, oct, nov, dic"),
    doubtful=listed("abril mayo julio domingo"),
    before_a_date=r"el|este|en|hasta|desde|proximo|cada|los|\d+(?: de)?|(?:finales|mes) de",
    weekday=numbered("lunes, martes, miercoles, jueves, viernes, sabado, domingo"),
    every_weekday=numbered("lunes, martes, miercoles, jueves, viernes, sabados, domingos"),
    unit=table("hours hora, days dia noche, weeks semana, months mes, years ano"),
    ordinal="ro|o",
    range_joint="al|y",
    date_lead="el|del|al|dia|hasta|desde|<weekday>,?",
    calendar_day=(
        rf"(?:{DAY} ?(?:[-–]|<range_joint>) ?)?{DAY} (?:de )?(?!ago\b){_MONTH}\b{_YEAR}?"
        rf"|{_MONTH}\.? {DAY}(?: ?[-–] ?{DAY}(?!:))?\b{_YEAR}?"
    ),
    whole_month=(
        rf"{_MONTH}{_YEAR}|(?:en|(?<!partir )de|hasta|para|este|de <month> a)[ -]<month>\b"
        rf"(?! {DAY}\b){_YEAR}?"
    ),
    whole_year=r"(?:en|hasta|para) 20\d\d",
    day_of_month=(
        rf"(?:el dia|hasta el|el <weekday>) \d{{1,2}}(?![\d:])(?! (?:de )?{_MONTH}\b|[/.-]\d)"
    ),
    day_after_tomorrow="pasado manana",
    today="hoy(?! en dia)|esta (?:manana|tarde|noche|madrugada)",
    tomorrow=r"(?<!\bla )(?<!\bde )(?<!cada )(?<!una )(?<!media )manana",
    coming_weekday=(
        r"(?<!los )(?<!cada )(?<!\ba )(?<!con )(?<!santo )(?:proximo )?<weekday>"
        "(?: que viene| proximo| siguiente)?"
    ),
    period=(
        f"(?:este|esta|proxim[oa]|finales de|fin de) {_PERIOD}(?: que viene)?"
        f"|{_PERIOD} (?:que viene|que entra|proxim[oa]|siguiente)"
    ),
    next_day="(?:dia|manana) siguiente",
    span=(
        rf"(?:(?:proxim[oa]s )?(?:{COUNT}|<one>|<half>)[ -]{_UNITS}\b(?: <and_a_half>)?"
        r"|<unit> <and_a_half>)(?! (?:al|a la|por|cada) <unit>\b)"
    ),
    span_from_now="(?:en|dentro de|durante|por|proxim[oa]s) <span>",
    one=listed("un una"),
    and_a_half="y medi[oa]",
    half="medi[oa]",
    following="proxim[oa]|que viene|que entra|siguiente",
    weekend="fin de semana|finde",
    start_lead=(
        "(?:desde|a partir del?|despues del?|a fecha del?|a dia de|con efectos? del?|empieza"
        "|comienza|en vigor)(?: (?:el|la|las|dia|en|este|esta|proxim[oa]))*"
    ),
    start_trail=" en adelante",
    past=r"\w{2,}(?:ó|aron|ieron|aba)|fue|fueron|tuvo|hizo|estuvo|hubo|dio|puso|ha \w+[ai]do",
    plan=(
        r"tiene (?:que|cita|hora)|hay que|debe|necesita|quiere|va a|recuerde\w*|recordatorio"
        r"|avis(?:o|en?)|hasta|cita|qued(?:o|ado)|reserv\w+|previst[oa]"
    ),
    looks_back=(rf"ayer|anoche|anteayer|hace \w+ {_UNITS}|(?:<unit>|<weekday>) pasad[oa]|acaba de"),
    its_day="hoy|ayer|anoche|esta (?:manana|tarde)",
    points_at_a_day="hoy|ayer|anoche|est[ae]|proxim[oa]",
    unplaceable=(
        "primavera|verano|otono|invierno|navidad(?:es)?|semana santa|trimestre|semestre"
        f"|nuevo aviso|(?:unos|unas|varios|varias|par de) {_UNITS}|(?:un|cualquier) <weekday>"
        "|de lunes a <weekday>"
    ),
    unread=(
        "<month>|dic|dias|(?:semana|ano)s?|mes(?:es)?|quincena|proxim[oa]s?|siguientes?|que viene"
        r"|(?:al|el) \d{1,2}\b(?![:.]\d| ?[ap]\.?m)|y medi[oa] §|para ¤|a <weekday>"
    ),
)
