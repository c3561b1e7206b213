"""English."""

from memclean.language.languages.base import COUNT, DAY, Language, listed, numbered, table

_YEAR = r"(?:[.,]? (?:of )?20\d\d)"
_MONTH = "(?:<month>|<short_month>)"
_UNITS = "<unit>s?"
# "2 hours a day" is a rate, and no length.
_NO_RATE = "(?! (?:an?|<per>) <unit>)"
_SPAN_LEAD = "(?:in|for|within|next)"
_PERIOD = "(?:weekend|week|month|year)"

LANGUAGE = Language(
    code="en",
    bare_nouns=True,
    telltales=listed(
        """a no not never as by or but be been will would can does do did had he she they we you
        their its this these who which when what after before about until every all also only now
        than then into out up over me am us likes loves hates prefers wants needs uses lives works
        takes owns keeps runs plays speaks drinks eats drives ago one two three day days week
        month year next last new die sin son war hat per non van med op col"""
    ),
    day_words=listed("today tonight tomorrow yesterday"),
    spelling=r"\w{2,}(?:ed|ly|ght|ness|ould)|\w{3,}ing|th\w+|wh\w+|\w+['’](?:s|t)",
    small_words=listed(
        """the of in and is an that with for to his her on at my it has user are from i have was
        were so very"""
    ),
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
        british british uk, ups ups, vat vat, china china, japan japan, japanese japanese,
        france france, italy italy, italian italian, portuguese portuguese, brazil brazil,
        lisbon lisbon, munich munich, vienna vienna, cologne cologne, singapore singapore,
        usa usa us, wechat wechat, alipay alipay, chinese mandarin"""
    ),
    not_numbers=listed("o second"),
    loose_numbers=table(
        """0 midnight, 1 a an single once, 2 second twice both couple pair double twins, 10 decade,
        12 dozen noon midday, 15 quarter, 30 half"""
    ),
    amounts=listed("half twice"),
    scales=table("1000 k thousand, 1000000 million, 1000000000 billion bn"),
    measures=table(
        """mcg microgram micrograms, mg milligram milligrams, g gram grams, kg kilogram kilograms
        kilo kilos, lb lbs, lb/GBP pound pounds, oz ounce ounces, t ton tons tonne tonnes,
        ml millilitre millilitres milliliter milliliters, l litre litres liter liters,
        gal gallon gallons, mm millimetres millimeters, cm centimetres centimeters,
        m metre metres meter meters, km kilometre kilometres kilometer kilometers, mi mile miles,
        ft foot feet, inch inch inches, ha hectare hectares, acre acre acres,
        kB kilobytes, MB megabyte megabytes, GB gigabyte gigabytes, TB terabyte terabytes,
        Mbit megabit megabits, Gbit gigabit gigabits, W watt watts, V volt volts, % percent,
        °C celsius, °F fahrenheit, °C/°F degree degrees, ms millisecond milliseconds,
        seconds second seconds sec secs, minutes minute minutes mins, hours hour hours hr hrs,
        days day days, weeks week weeks, months month months, years year years,
        EUR euro euros, USD/CAD/AUD/SGD dollar dollars bucks, GBP quid, CNY yuan rmb, JPY yen,
        CHF franc francs, INR rupee rupees, MXN peso pesos, BRL reais, cent cent cents"""
    ),
    zones={
        "pacific time": "PT",
        "eastern time": "ET",
        "central european time": "CET",
        "china time": "UTC+8",
        "beijing time": "UTC+8",
    },
    per="per|every|each",
    hour_mark=r"o['’]clock|[ap]\.?m",
    after_noon=r"\d*p\.?m|(?:afternoon|evening|(?:to)?night)s?",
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
    because="because|so that|which explains",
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
    everyday=listed(
        """a about after again all also always am any anything as be because been before being
        but by can could d did do does doing don done even ever everything get gets getting go going
        gonna got had have having he here him how if into its just know let like ll lot lots m
        made make makes making many me might more most much now one or other out over pretty re
        really s see she should so some something still stuff such super t than their them then
        there these they thing things think this those though too totally up ve very wanna was way
        well were what when where which while who why will would"""
    ),
    pleasantries=listed(
        """absolutely agree agreed alright amazing appreciate awesome aww best bet bye cheers
        congrats congratulations cool definitely excited exciting fantastic fine fun glad good
        goodbye great haha happy hear hello help hey hi hmm hope incredible indeed lol looks lovely
        luck nice noted oh ok okay perfect please soon sorry sounds sure sweet thank thanks thx
        understood welcome whoa wonderful wow yay yeah yep yes yup"""
    ),
    oneself=listed("i my mine myself we our ours us"),
    listener=listed("you your yours yourself ya"),
    greeting="good (?:morning|afternoon|evening|night)",
    time_of_day=r"(?:morning|afternoon|evening|night)s?|noon|midday|\d{1,2}(?::\d\d)? ?[ap]m",
    decision=(
        "decided?|cho[os]+e|prefer(?:s|red)?|must|never|remember|set|use|go with|do not|don['’]t"
        "|allergic|deadline"
    ),
    correction=(
        "actually|correction|change|switch|move|rename|replace|update|raise|lower|bump|increase"
        "|reduce|revert|make (?:it|that)|scratch that|back to|after all"
    ),
    failure=r"\w*(?:error|exception)|fail(?:s|ed|ure)?|fatal|denied|refused|timed out|not found",
    month=numbered(
        """january, february, march, april, may, june, july, august, september, october, november,
        december"""
    ),
    short_month=numbered("jan, feb, mar, apr, may, jun, jul, aug, sep sept, oct, nov, dec"),
    doubtful=listed("april may june august"),
    no_month="may",
    weekday=numbered("monday, tuesday, wednesday, thursday, friday, saturday, sunday"),
    every_weekday=numbered("mondays, tuesdays, wednesdays, thursdays, fridays, saturdays, sundays"),
    unit=table("hours hour, days day night, weeks week, months month, years year"),
    ordinal="st|nd|rd|th",
    range_joint="to|through|and",
    date_lead="on|by|until|till|due|before|from|to|through|of|since|for|<weekday>,?",
    calendar_day=(
        rf"(?:{DAY} ?(?:[-–]|to) ?)?{DAY} (?:of )?{_MONTH}\b{_YEAR}?"
        rf"|{_MONTH}\.? (?:the )?{DAY}(?: ?(?:[-–]|<range_joint>) ?{DAY}(?!:))?\b{_YEAR}?"
    ),
    whole_month=(
        f"{_MONTH}{_YEAR}|(?:in|by|until|till|through|this|next|early|mid|late|(?:end|rest) of"
        rf"|(?:for|(?<!as )of)(?! <doubtful>))[ -]<month>\b(?!['’]s| (?:the )?{DAY}\b){_YEAR}?"
    ),
    whole_year=r"(?:in|by|until) 20\d\d",
    day_of_month=(
        rf"the \d{{1,2}}<ordinal>(?! (?:of )?{_MONTH}\b|[/.-]\d| (?:floor|time|grade|edition|place"
        "|birthday|anniversary|century|version|attempt|street|avenue|percentile))"
    ),
    day_after_tomorrow="day after tomorrow",
    today="today|tonight|this (?:morning|afternoon|evening)",
    tomorrow="tomorrow",
    coming_weekday="(?<!every )(?<!each )(?:next )?<weekday>",
    period=f"(?:this|next|coming|end of(?: the)?|rest of the) {_PERIOD}",
    next_day="the (?:next|following) (?:day|morning)|the (?:day|morning) after(?! tomorrow)",
    span=(
        rf"(?:(?:next )?{COUNT}(?: <and_a_half>)?[ -](?:more )?{_UNITS}|half an? <unit>"
        rf"|(?:(?<=\bin )|(?<=for )|(?<=within ))<one> <unit>)\b(?: <and_a_half>)?{_NO_RATE}"
    ),
    span_from_now=f"{_SPAN_LEAD} <span>",
    one=listed("a an"),
    and_a_half="and a half",
    half="half",
    following="next|coming|following",
    weekend="weekend",
    start_lead=(
        "(?:since|from|after|starting|beginning|as of|as at|effective|starts|begins)"
        "(?: (?:on|in|at|this|next|the))*"
    ),
    start_trail=" onwards?",
    past=(
        r"(?<!\bis )(?<!are )(?<!\bbe )(?<!being )\w{2,}[^e\W]ed|was|were|had|did|went|took|got"
        "|made|ran|came|gave|bought|sold|paid|broke|fell|lost|won|met|saw|sent|found|began|became"
        "|wrote|left|spent|underwent"
    ),
    plan=(
        r"will|needs?|must|should|ha(?:s|ve) to|plans?|intends?|wants?|remind\w*|due|until|booked"
        "|appointment|expect(?:s|ing)|(?:scheduled|planned) (?:for|on|at|to)|going to"
    ),
    looks_back="yesterday|last (?:weekend|<unit>|<weekday>)|ago|recently|just",
    its_day="today|yesterday|last night|this (?:morning|afternoon|evening)",
    points_at_a_day="today|tonight|tomorrow|yesterday|this|next|last",
    unplaceable=(
        "spring|summer|autumn|(?:this|next|the) fall|winter|christmas|easter|quarter|q[1-4]"
        f"|semester|further notice|(?:few|several|couple of) {_UNITS}|(?:a|any) <weekday>"
        "|mondays? (?:to|through) friday"
    ),
    unread=(
        r"(?!may\b)<month>|jan|feb|apr|aug|sept?|oct|nov|dec|\d{1,2}<ordinal>|days"
        "|(?:week|month|year|wk|mo|yr)s?|fortnight|next|following"
        r"|(?:to|until|till|through) \d{1,2}\b(?![:.]\d| ?[ap]\.?m)"
        r"|half|(?:for|of|to) may|§ ?(?:[-–]|to|and) ?may"
    ),
)
