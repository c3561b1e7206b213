"""English."""

from memclean.language.languages.base import Language, listed, numbered, table

_DAY = r"\d{1,2}<ordinal>?"
_YEAR = r"(?:,? (?:of )?20\d\d)"
_MONTH = "(?:<month>|<short_month>)"
_UNITS = "<unit>s?"
_PERIOD = "(?:weekend|week|month|year)"

LANGUAGE = Language(
    code="en",
    bare_nouns=True,
    small_words=listed(
        "the of in and is an that with for to his her on at my it has user are from i"
    ),
    fillers=listed("have was were so very"),
    conjunctions=listed("and or"),
    openers=listed("the a an user he she they his her their"),
    plain_subject=listed(
        """the user s it there this that we he she they i his her their my a
        now still also always usually really currently"""
    ),
    not_names=listed("i user assistant am pm"),
    common_nouns=listed("mom mum dad grandma grandpa dr mr mrs ms wi fi tv pc ai ram llm gp ok"),
    names=table(
        """english english, spanish spanish, german german, french french, dutch dutch,
        greek greek, swedish swedish, chinese chinese, polish polish, basque basque,
        germany germany, spain spain, england england, scotland scotland, switzerland switzerland,
        sweden sweden, greece greece, netherlands netherlands, morocco morocco, london london,
        geneva geneva, new new, christmas christmas, easter easter, european european,
        british british uk, ups ups, vat vat"""
    ),
    numbers={},
    not_numbers=listed("o"),
    loose_numbers=table(
        """0 midnight, 1 a an single, 2 twice both couple pair double twins, 10 decade,
        12 dozen noon midday, 15 quarter, 30 half"""
    ),
    amounts=listed("half twice"),
    thousands="k| thousand",
    money="eur|dol|peso",
    after_noon=r"p\.?m\b|afternoon|evening|night",
    denial=r"not?|never|cannot|without|\w+n['’]t",
    auxiliary="do|does|did|longer|anymore|is|are|was|were|has|have|had|can|will",
    the_user="(?:the )?user ",
    a_thing="(?:the|my|his|her|their) (?!user)",
    a_relative=(
        "(?:(?:the )?user['’]s|his|her|their) (?:brother|sister|(?:grand)?(?:mother|father|son"
        "|daughter)|mom|mum|dad|wife|husband|partner|uncle|aunt|cousin)"
    ),
    adverb=r"\w*ly",
    copula="['’]s| (?:is|has|was|had)",
    after_a_name="is|was|has|had|does|doesn['’]t|never|now|no",
    joint="and|but",
    opens_a_clause=(
        # Auxiliaries, pronouns and the commonest verbs.
        "is|are|was|were|has|have|had|does|can|will|also|never|always|he|she|they|it|his|her|their"
        "|its|must|should|no"
        # Any other word that ends like a verb and is followed by what follows a verb.
        "|[a-z]+(?<!day)(?:s|ed) (?:an?|the|his|her|its|their|no|all|both|each|every|some"
        r"|in|at|on|to|with|for|as|\d+|[A-Z]\w*)"
    ),
    first_person=r"I(?:['’]\w+)? [a-z]\w*",
    abbreviations=listed(
        """dr mr mrs ms prof st jr sr vs approx dept inc ltd co fig mt ave rd
        jan feb mar apr jun jul aug sep sept oct nov dec"""
    ),
    pause="(?:break|time off) from|on hold|paus(?:ed?|ing)|temporar(?:y|ily)",
    recurrence=r"every|each|weekly|monthly|\w+days|mornings|afternoons|evenings|nights",
    change=(
        "now|nowadays|no longer|any ?more|instead|since|as of|from now on|going forward|used to"
        "|previously|formerly|(?:switch|mov|replac|chang|migrat|upgrad|downgrad|renam|relocat"
        "|updat|increas|decreas|reduc|rais|lower|bump|swapp|dropp|stopp|retir|cancell?|postpon"
        "|reschedul|revert|promot|transferr|abandon|discontinu|decommission|supersed)(?:ed|ing)"
        "|switches|moves|replaces|quit|sold|became|gave up|took over|taken over|(?:went|gone) "
        "(?:up|down|back)|(?:up|down) from|new"
    ),
    wrapper=(
        "(?:recalled|retrieved|relevant|remembered|stored|injected) "
        "(?:(?:user|long-term) )?(?:memor(?:y|ies)|context|facts?)|(?:from|recalled from) memory"
        "|memory (?:recall|context|search results?)|recalled"
    ),
    recall=(
        r"(?:assistant|agent|ai|bot)(?: \w+){0,2} (?:recall(?:ed|s)|remember(?:ed|s)"
        "|remind(?:ed|s)|repeat(?:ed|s)|restat(?:ed|es)|reiterat(?:ed|es)|recapped)"
        "|(?:user )?was reminded|(?:according to|based on|per|from) (?:(?:its|my|the|stored|saved"
        "|earlier|previous) )+(?:memory|memories)|(?:recalled|retrieved|answered) from memory"
        "|as (?:i recall|you (?:told me|mentioned))"
    ),
    month=numbered(
        """january, february, march, april, may, june, july, august, september, october, november,
        december"""
    ),
    short_month=numbered("jan, feb, mar, apr, may, jun, jul, aug, sep sept, oct, nov, dec"),
    doubtful_month=listed("may"),
    weekday=numbered("monday, tuesday, wednesday, thursday, friday, saturday, sunday"),
    every_weekday=numbered("mondays, tuesdays, wednesdays, thursdays, fridays, saturdays, sundays"),
    unit=table("hours hour, days day night, weeks week, months month, years year"),
    ordinal="st|nd|rd|th",
    date_filler="of|the",
    range_joint="to|through|and",
    calendar_day=(
        rf"(?:{_DAY} ?[-–] ?)?{_DAY} (?:of )?{_MONTH}\b{_YEAR}?"
        rf"|{_MONTH}\.? (?:the )?{_DAY}(?: ?(?:[-–]|<range_joint>) ?{_DAY}(?!:))?\b{_YEAR}?"
    ),
    whole_month=(
        f"{_MONTH}{_YEAR}|(?:in|by|until|till|through|for|of|this|next|early|mid|late)[ -]<month>"
        rf"\b(?! (?:the )?{_DAY}\b){_YEAR}?"
    ),
    whole_year=r"(?:in|by|until) 20\d\d",
    day_of_month=rf"the \d{{1,2}}<ordinal>(?! (?:of )?{_MONTH}\b|[/.-]\d)",
    day_after_tomorrow="day after tomorrow",
    today="today|tonight|this (?:morning|afternoon|evening)",
    tomorrow="tomorrow",
    coming_weekday="(?<!every )(?<!each )(?:next )?<weekday>",
    period=f"(?:this|next|coming|end of(?: the)?|rest of the) {_PERIOD}",
    span=rf"(?:next )?(?:\d{{1,3}}|<one>)[ -](?:<more> )?{_UNITS}",
    one=listed("a an"),
    more="more",
    following="next|coming|following",
    weekend="weekend",
    span_lead="in|for|within|next",
    start_lead="(?:since|from|after|starting|beginning|as of)(?: (?:on|in|this|next|the))*",
    looks_back="yesterday|last (?:weekend|<unit>|<weekday>)|ago|recently|just",
    its_day="today|yesterday|last night|this (?:morning|afternoon|evening)",
    points_at_a_day="today|tonight|tomorrow|yesterday|this|next|last",
    unplaceable=(
        "spring|summer|autumn|(?:this|next|the) fall|winter|christmas|easter|quarter|q[1-4]"
        f"|semester|further notice|(?:few|several|couple of) {_UNITS}|(?:a|any) <weekday>"
    ),
    unread=(
        r"(?!may\b)<month>|jan|feb|apr|aug|sept?|oct|nov|dec|\d{1,2}<ordinal>|days"
        "|(?:week|month|year|wk|mo|yr)s?|fortnight|next|following"
        r"|(?:to|until|till|through) \d{1,2}\b(?![:.]\d| ?[ap]\.?m)"
        r"|\w+ty[ -]§|§ ?(?:[-–]|to|and) ?may"
    ),
)
