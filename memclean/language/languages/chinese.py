"""Chinese. Phrases are written in simplified characters, and see numerals already as figures."""

from memclean.language.languages.base import COUNT, Language, listed, numbered, table

_DIGIT = "[零〇一二两三四五六七八九]"
_NUMERAL = "[零〇一二两三四五六七八九十百千万亿]"
_COUNTED = (
    "(?:[个只条张次天周年月日号点岁元块人位名台辆本件杯片粒颗瓶盒箱间套层楼倍米斤克升度秒份家节遍]"
    "|分钟|小时|星期|公[里斤]|毫[克升米秒]|[美欧日港]元|英[镑里寸])"
)
_SURNAME = (
    "[王李张刘陈杨黄赵吴徐孙朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董潘袁蔡蒋余杜叶苏魏吕丁沈周]"
)
_WEEK = "(?:周|星期|礼拜)"
_YEAR = r"(?:20\d\d年)"
_TRADITIONAL = (
    "戶個兩萬億點號時鐘週禮後這來沒無別從開現經換為對過歲塊歐鎊幣兒媽爺婦親暫憶記與還並說會們間於內應該計劃預約"
    "須幾聖誕節學暑剛氣遷級棄續號裡麼臺隻條張輛層樓遠東麗長當場錯僅線論關"
)
_SIMPLIFIED = (
    "户个两万亿点号时钟周礼后这来没无别从开现经换为对过岁块欧镑币儿妈爷妇亲暂忆记与还并说会们间于内应该计划预约"
    "须几圣诞节学暑刚气迁级弃续号里么台只条张辆层楼远东丽长当场错仅线论关"
)
_WEEKDAYS = ", ".join(
    " ".join(week + day for week in ("周", "星期", "礼拜") for day in days)
    for days in ("一", "二", "三", "四", "五", "六", "日天")
)

LANGUAGE = Language(
    code="zh",
    script="[\u3400-\u9fff]",
    variants=dict(zip(_TRADITIONAL, _SIMPLIFIED, strict=True)),
    telltales=listed(""),
    day_words=listed(""),
    small_words=listed("用户 的 了 是"),
    conjunctions=listed("和 与 或 及 跟"),
    openers=listed(""),
    plain_subject=listed("用户"),
    not_names=listed(""),
    common_nouns=listed(""),
    uncapitalised_name=(
        "(?:(?<=住在)|(?<=搬到)|(?<=搬到了)|(?<=来自)|(?<=位于)|(?<=名叫)|(?<=[只个]叫))"
        rf"(?![了一\d公离])<script>{{2}}|(?<=[小老]){_SURNAME}"
        f"|{_SURNAME}(?=医生|老师|先生|女士|经理|教授|师傅)"
        "|北京|上海|天津|重庆|广州|深圳|杭州|南京|苏州|成都|武汉|西安|长沙|郑州|青岛|厦门|宁波|合肥|济南"
        "|沈阳|大连|昆明|福州|无锡|香港|台北"
    ),
    names=table(
        """english 英语 英文, chinese 中文 汉语 普通话, spanish 西班牙语, german 德语, french 法语,
        japanese 日语, china 中国, japan 日本, germany 德国, france 法国, spain 西班牙, usa 美国,
        british 英国, england 英国, singapore 新加坡 新加, london 伦敦, paris 巴黎, berlin 柏林,
        tokyo 东京, new 纽约, york 纽约, hong 香港, kong 香港, chongqing 重庆, xiamen 厦门,
        changsha 长沙, wechat 微信, alipay 支付宝, christmas 圣诞"""
    ),
    numbers=table(
        """0 零 〇, 1 一, 2 二 两, 3 三, 4 四, 5 五, 6 六, 7 七, 8 八, 9 九, 10 十, 100 百, 1000 千,
        10000 万, 100000000 亿"""
    ),
    numeral=(
        f"(?<![周期拜])(?:(?:{_DIGIT}|十){_NUMERAL}*(?={_COUNTED})|(?<=[第点之]){_NUMERAL}+"
        f"|{_DIGIT}[十百千万亿]{_NUMERAL}*|十{_DIGIT}{_NUMERAL}*|{_DIGIT}{{3,}})"
        f"|(?<=周){_DIGIT}(?=次|天|小时)"
    ),
    not_numbers=listed(""),
    loose_numbers=table(
        "1 一, 2 二 两 双 俩, 3 三, 4 四, 5 五, 6 六, 7 七, 8 八, 9 九, 10 十, 12 中午, 30 半"
    ),
    amounts=listed(""),
    scales=table("1000 千, 10000 万, 1000000 百万, 10000000 千万, 100000000 亿"),
    measures=table(
        """mcg 微克, mg 毫克, g 克, kg 公斤 千克, jin 斤, lb 磅, t 吨, ml 毫升, l 升, mm 毫米,
        cm 厘米, m 米, km 公里 千米, mi 英里, inch 英寸, MB/Mbit 兆, W 瓦, °C 摄氏度, °C/°F/kWh 度,
        ms 毫秒, seconds 秒, minutes 分钟, hours 小时 个小时, days 天, weeks 周 个星期 星期,
        months 个月, years 年 岁, CNY 元 块 人民币, USD 美元 美金, EUR 欧元, GBP 英镑, JPY 日元,
        HKD 港元 港币, SGD 新元 新币, CAD 加元, AUD 澳元"""
    ),
    zones={"北京时间": "UTC+8", "太平洋时间": "PT", "美东时间": "ET"},
    per="每",
    hour_mark="点",
    after_noon="下午|晚|夜",
    denial="不(?![错过仅但断少久])|没有?|未(?!来)|无(?![线论锡])|(?<![特分区级性告识类个])别(?![人的墅])|禁止|勿",
    auxiliary="再|了|有|是|会|要",
    the_user="用户(?!的|<a_relative>)",
    a_thing="(?:用户|他|她|我)的",
    a_relative=(
        "(?:用户|他|她)?的?(?:[父母]亲?|爸|妈|哥|姐|弟|妹|儿子|女儿|妻子|丈夫|老[公婆]|[男女]朋友"
        "|爷爷|奶奶|外[公婆]|叔|舅|姑|阿姨|岳[父母])"
    ),
    adverb="",
    copula="",
    after_a_name="",
    joint="",
    opens_a_clause="",
    clause_mark="[，；。](?:并且|而且|但是|另外|同时)?|并且|而且",
    first_person="",
    abbreviations=listed(""),
    because="因为|原因是|理由是",
    pause="暂停|暂时|临时|暂缓|搁置|先不",
    recurrence="每|工作日|平时|通常",
    change=(
        "现在|目前|如今|不再|已经?(?:不|改|换|搬|迁|停|升|离)|[改换](?:成|为|用|到|了|由)|搬(?:到|进|去|家)"
        "|迁(?:移|到)|切换|更换|替换|取代|升级|降级|[调涨降升增减](?:到|至|为)|调整|推迟|提前到|取消|停用"
        "|弃用|离职|辞职|戒了|卖[了掉]|自从|以前|之前是|原来|接替|接手|[日号天月]起|新的"
    ),
    wrapper="(?:相关|召回的?|检索到的|已?回忆的?|历史)记忆|记忆(?:召回|检索)",
    recall="助手.{0,4}(?:回忆|记得|想起|复述|重复|重申|提醒(?:了|过|用户))|(?:根据|依据|凭|从)(?:之前的|已有的?)?记忆",
    month=numbered(", ".join(f"{month}月 {month:02}月" for month in range(1, 13))),
    short_month={},
    doubtful=listed(""),
    weekday=numbered(_WEEKDAYS),
    every_weekday={},
    unit=table("hours 小时, days 天, weeks 周 星期 礼拜, months 月, years 年"),
    ordinal="[日号]",
    range_joint="[到至~]",
    date_lead="",
    calendar_day=(
        rf"{_YEAR}?<month>\d{{1,2}}(?:<ordinal>?(?:[-–]|<range_joint>)\d{{1,2}}<ordinal>"
        "|<ordinal>)"
    ),
    whole_month=rf"{_YEAR}?<month>(?!\d)[份底初中]?",
    whole_year=rf"{_YEAR}底?(?!\d)",
    day_of_month=r"(?<![月第])\d{1,2}号(?![楼线门房机位床馆柜厅院店车]|会议|电池)",
    day_after_tomorrow="(?<![大之以最然])后天",
    today="今[天日晚早夜晨]|本日",
    tomorrow="(?<![说证声表聪])明[天日早晚]",
    coming_weekday="(?<![每上])(?<![每上]个)(?:下个?|[这本]个?)?<weekday>",
    period=f"(?:[这本]|(?<![一以线])下)个?(?:<weekend>|{_WEEK}|月)|[今明]年|[月年]底|(?<![每上])<weekend>",
    next_day="第2天|次日|隔天",
    span=(rf"(?<![每第])(?:{COUNT}(?:个半?月|个?半?(?:小时|星期|礼拜)|[天周]|年半?)|半个?<unit>)"),
    span_from_now="(?:未来|接下来的?|为期|持续|再过|[请休]假?|出差|还有)<span>|<span>[之以]?[后内]",
    one=listed(""),
    and_a_half=r"(?<=[个年])半",
    half="半",
    following="下|明年",
    weekend="周末",
    start_lead="从|自|自从",
    start_trail="(?:[(]?<weekday>[)]?)?(?:起(?![飞床])|开始|以来|[之以]后|生效)",
    past="了|已|曾|(?<![不经通超])过(?![敏期去来])|失败|完成|发生|成功",
    plan="要|将|打算|计划|准备|预约|约了|订了|提醒|需|得|截止|到期",
    looks_back=(
        f"昨[天日晚夜]|(?<![之以提目])前天|(?<![早晚马线以])上个?(?:{_WEEK}|月)|[去前]年|刚[刚才]?|最近"
        "|<span>[之以]?前|大后天|这[几2]天"
    ),
    its_day="<today>|昨[天日晚夜]",
    points_at_a_day=f"<today>|<tomorrow>|昨[天日晚夜]|[这本下上]个?(?:{_WEEK}|月)",
    unplaceable=(
        "[春夏秋冬][天季]|春节|过年|国庆|中秋|圣诞|[寒暑]假|季度|学期|另行通知|[几数]个?<unit>|多[天周年]"
        "|个多月|[上下]半年|下下|大后天|后年|周一[到至]周五"
    ),
    unread=r"\d+[日月]|(?<!每)(?<!每个)(?:个月|星期|礼拜)|§[到至]\d+(?![\d:点])|月[初中]|年[初中]|§半",
)
