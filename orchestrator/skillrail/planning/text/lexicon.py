"""The kinds of word that mean the same in any request, in English and Chinese.

Only `COURTESY`, `GRAMMAR`, `DOING` and `MAKING` let a word pass. The others say what to do about a
word that nothing used, so a gap in them makes a question out of a refusal, and never an effect.
"""

import re

from skillrail.planning.coverage.account import matched, positions
from skillrail.planning.text.words import whole_words


def any_of(*patterns: str) -> re.Pattern[str]:
    """An apostrophe may be straight, curly or left out."""
    return whole_words(re.sub(r"(?<!\[)'", "['’]?", "|".join(patterns)))


COURTESY = any_of(
    "(?:if|when|whenever) you (?:can|could|would|don't mind|(?:get|have) (?:a|the) \\w+|have time)",
    "if (?:at all )?possible|if that's (?:ok|okay|alright)|as soon as (?:possible|you can)",
    "(?:can|could|would|will) (?:you|u|someone)(?: possibly| mind| be so kind as to)?",
    "(?:can|could|may) (?:i|we) (?:get|have|see)|(?:i|we)(?:'d| would) (?:like|love)(?: you)?",
    "(?:i|we) (?:just |really )?(?:need|want)(?: you)?|i'd appreciate it if you could",
    "(?:i was wondering|it would be great|it'd be great) if you could|i'd be grateful",
    r"be an? \w+ and|do (?:me|us) a favou?r|go ahead|help (?:me|us)(?: out)?|let's|need",
    "thanks?(?: you)?(?: (?:so|very) much| a (?:lot|million|bunch)| in advance)?|many thanks",
    "(?:much )?appreciated?(?: it)?|good (?:morning|afternoon|evening)|"
    "(?:hi|hiya|hey|heya|hello|howdy)(?: there| all)?|^(?:morning|afternoon|evening)(?=[,!.])",
    "for (?:me|us)|please|pls|plz|kindly|thx|ty|cheers|ok|okay|alright|great|sorry|mate|skillrail",
    "(?:right|straight) (?:away|now)|real quick|quick(?:ly)?|now|asap|immediately|simply|as usual",
    "^just(?= (?:write|make|post|send|e-?mail|total|give|get|open|create|do|tell|transcribe)\\b)",
    "(?:can|could) you just|please just|don't forget to|remember to|make sure (?:to|you)",
    "(?:能不能|可不可以|能否|可以|能)(?=帮|麻烦|把|给)|(?:好|可以|行)吗",
    "你好|您好|请问|请你?|麻烦[你您]?了?|劳驾|劳烦|拜托了?|[帮替给]我们?(?![们的])|帮忙|帮个忙|我们?"
    "(?:想要?|需要|要)",
    "[谢多感]谢[你您啦了]?|辛苦[你您]?[了啦]?|尽快|马上|立即|立刻|现在|赶紧|直接|顺便|别忘了|记得",
    "[🙏🙂😊👍]",
)
WHEN_DONE = any_of("(?:when|once) (?:that's |that is |it's |you're )?(?:done|finished)")
#: Words that join and point. Nothing here negates, counts, chooses or says when.
GRAMMAR = any_of(
    WHEN_DONE.pattern,
    "after that|afterwards|as well(?: as)?|along with|based on|here(?:'s| is| are)?",
    "th(?:is|at) one|an?|the|this|these|that|those|it|its|them|their|our|and|then|also|too|plus"
    "|both|finally",
    "of|for|from|to|in|into|on|with|as|using|up|all|whole|entire|full|attached|(?<=\\w)['’]s|&|\\+",
    "(?:^|(?<=[,.;] ))(?:first|next|so)(?=,| (?:write|make|get|total|post|send|e-?mail)\\b)",
    "[好完成]了?[之以]?后|[好完]了?|然后|接着|随后|最后(?=再|发|把)|"
    "(?:之|(?<=[报要结总表]))后(?=再?[发把用给])|同时"
    "|以及|还有",
    "并且?|根据|基于|通过|附件|所有|全部|我们的?|咱们的?|它们?|[这那][个份张段次场些条]?"
    "|一[下份个张封条]",
    "(?<=[理结看查算计写弄总取读问做出发列说])下|^先|进行"
    "|[的把将和与及跟再也都就个份里中从对用给为成吧呗啊呀哈呢哦啦]",
)
DOING = any_of("^(?:please )?(?:do(?! not| you| we| i )|run|perform|make|create)|执行")
#: Verbs that ask for a result, and so for no effect.
MAKING = any_of(
    "(?:write|draw|type|work|whip|knock|put|pull|throw|run|sort|bang|churn|rustle|cook|go|jot"
    "|figure|find|read|take|get)(?:s|ing)?(?: (?:it|this|them))? (?:together|through|over|down)",
    "(?:whip|knock|bang|churn|rustle|cook|draw|type|pull|work|figure|crank|dig|spit|roll) "
    "(?:up|out)",
    "take care of|sort out|come up with|write out|find out|results?|answer|file|document",
    "writ(?:e|ing)|taking|doing|getting|preparing|drafting|compiling|mak(?:e|ing)|creat(?:e|ing)"
    "|generat(?:e|ing)|produce|prepare|draft|compile",
    "build|get(?! me)|take|do|run|turn|convert|extract|pull|grab|fetch|read|list|find|provide|put",
    "process|handle|use|output|save|export|^(?:give|get) me",
    "整理|生成|制作|输出|导出|撰写|准备|处理|提取|读取|查询|列出|结果|文件|文档"
    "|[写做出弄搞查读列来]",
)
#: They ask for nothing by themselves, but they may hide a doubt about an effect.
SMALL_TALK = any_of(
    # Whoever asks to see a result may mean to do so before it is sent.
    "(?:give|get|show|tell|send|bring) (?:me|us)(?: a copy)?|let me (?:have|see|know)",
    "(?:take|have) a look|give|show|check|see|look|查?看一?[看下]?|告诉我|发给?我",
    "(?:what|who|how|where|which|why|when)(?:'s)?|is|are|was|were|be|been|did|does|has|have|had",
    "can|will|going|got|(?<!did )(?<!have )i|we|you|me|us|your|there|so|well|really",
    "basically|maybe|bit|nice|neat|tidy|proper|decent|simple|handy|lovely",
    "(?:(?<=a )|(?<=nice ))(?:good|clean|clear|little|standard|new)|the usual|some",
    "any|anything|everything|stuff|things?|again|urgent(?:ly)?|fast|nicely|properly|neatly|ready",
    "done|out|about|at|just|today|currently|yo|um+|hmm+|lol|dear|friend|buddy|folks|guys|w/",
    "no (?:rush|hurry|pressure)|in a (?:rush|hurry)|nothing fancy|by the way|btw|like|help",
    "什么|怎么样?|如何|哪些|多少|是不是|有没有|一共|到底|大家|简单|快速|认真|仔细|好好|今天|目前",
    "有空|不急|着急|我(?!的)|[你是有了吗啥谁要在到还点儿得嘛么这]|[\U0001f300-\U0001faff☀-➿]",
)
#: Each opens a condition, or puts something off. It reaches to the end of its clause.
CONDITION = any_of(
    "(?<!check )(?<!see )(?<!know )(?:only )?"
    "(?:if|unless|once|when(?:ever)?(?! (?:is|was|did)\\b))",
    "(?:not )?(?:until|till)|provided|providing|assuming|in case|(?:as|so) long as|as soon as",
    "pending|subject to|wait(?:ing)? (?:for|on)|hold (?:off|on|it)|on condition|depending",
    "如果|假如|万一|除非|一旦|(?<![主只需])要是|若(?!干)|只要(?=[^,，]*就)|等(?!级|于)",
)
DAYS = "(?:mon|tues|wednes|thurs|fri|satur|sun|week)days?"
RECURRENCE = any_of(
    rf"(?:every|each) (?:other )?(?:{DAYS}|day|week|month|quarter|morning|evening|night|hour"
    r"|time)",
    "每个?月 ?[\\d一二三四五六七八九十]+ ?[号日]|每[天日周月晚]|每个?(?:星期|礼拜|月)|定[时期]",
)
TIME = any_of(
    RECURRENCE.pattern,
    rf"{DAYS}|weekends?|daily|weekly|monthly|nightly|hourly|tomorrow|tonight|later|soon|yet|noon",
    r"midnight|morning|afternoon|evening|o'clock|\d\d?(?::\d\d)? ?[ap]\.?m|\d\d?:\d\d|at \d\d?|eod",
    r"in (?:an?|\d+|half an|a few|\w+) (?:min(?:ute)?|hour|day|week|while|bit)s?|before|after"
    r"|first$",
    "(?:next|last|this|previous) (?:week|month|quarter|year)|yesterday|end of (?:the )?"
    "(?:day|week)",
    "[明后昨][天早晚]|今晚|[上下]个?[周月]|(?:周|星期)[一二三四五六日天]",
    "[上中下]午|早上|晚上|[\\d一二两三四五六七八九十]+ ?(?:点|分钟|小时)|[稍之以会]后|[之以]前"
    "|下班[前后]?|晚点|回头|[待一过]会",
)
NEGATION = any_of(
    r"not|no|never|nothing|none|neither|nor|\w+n['’]t|dont|cannot|myself|ourselves|instead|rather",
    "(?:i|we) meant?|actually|scratch that|on second thoughts?|我?是说|不对|改成|换成|算了",
    "but|or|either|would|should|must|might|cancel|stop|pretend|preview|dry[ -]run",
    "不(?!错|好意思)|(?<![分区识类级特])别|没(?!问题)|勿|甭|无需|自己|或者?|还是|但是?|预览|假装"
    "|草稿",
)
_LANGUAGES = (
    "english|chinese|mandarin|french|german|spanish|italian|portuguese|dutch|russian|japanese"
    "|korean|arabic|hindi|polish|swedish|turkish"
)
JUST = any_of("just(?= (?:the|for|in|my|(?-i:[A-Z])))")
#: Each narrows a result.
RESTRICTION = any_of(
    r"only|solely|except(?:ing)?|exclud\w+|without|apart from|other than|besides|minus|omit\w*",
    r"skip\w*|ignor\w+|leav(?:e|ing) (?:\w+ ){0,3}out|filter\w*|outside|aside from|non-\w+",
    "(?:but |(?<=, ))not|not (?:in|for|from|including|counting)|rather than|instead of",
    r"(?:top|bottom|first|last) (?:\d+|two|three|five|ten|half)|pages? \d+|second half",
    r"(?:over|under|above|below|(?:more|less|fewer|greater) than|at (?:least|most)) \W?\d[\d,.]*",
    "只|仅|除了|排除|不含|不包[括含]|不算|去掉|跳过|忽略|以[上下外]|超过|[大小高低]于",
    r"前 ?[\d一二两三五十]+|(?:第[\d一二三四五]|最后一)[个条项]",
    JUST.pattern,
)
#: Each asks for another result, or for more to be done to it.
STEP = any_of(
    r"average|median|minimum|maximum|percent\w*|sorted|ranked|compared?|versus|vs",
    rf"(?:in|into|to) (?:{_LANGUAGES})|translat\w+|anonymi[sz]\w+|redact\w*|encrypt\w*",
    "平均|中位数|占比|排[序名]|对比|翻译|匿名|脱敏|加密|[英中日法德韩俄][文语]",
)
#: Left unused, it is a delivery that would not happen.
SENDING = any_of(
    r"(?:post|e-?mail|mail|shar|publish|forward|notif|circulat|upload)(?:e|ed|ing|y)?|send|sent"
    r"|b?cc",
    r"发[到给送至去邮]|推送|抄送|通知|上传|\S+@\w\S+",
)
#: What stands for whatever was made.
A_RESULT = any_of("results?|output|report|summary|copy|everything|over|out|结果|报告")
_A_TIME = rf"(?:(?:at|on|by|in|this|around|{TIME.pattern})[ ,]*)+"
#: In a message that no quotation mark ends, these may be said to the planner.
ORDER_IN_A_MESSAGE = re.compile(
    rf"{CONDITION.pattern}|\b(?:after|before|but|myself)\b|{RECURRENCE.pattern}"
    r"|(?:[,;.!?] | [-–—] |[，；。！？(（])\s*[^\s□]"  # a second clause
    rf"|\b(?:and|then) (?:\S+ ){{0,3}}(?:{SENDING.pattern}|{STEP.pattern}|{NEGATION.pattern})"
    r"|\band (?:tell|ping|let|message|inform|open|assign|another|one|a second|\w+ (?:it|them))\b"
    rf"|\b(?:in|into) (?:{_LANGUAGES}|bold|capitals|caps|private)\b|用[英中日法德韩俄][文语]"
    r"|\b(?:politely|privately|anonymously|nicely|gently|twice|as a (?:draft|test))[ □]*$"
    r"|\b(?:same|also|likewise) (?:to|for|in)\b|同样|也[发给通告]"
    # A time is the message's own after its verb: "the demo is at 3".
    r"|\b(?!(?:is|are|be|starts?|closes?|opens?|ends?|moved|to|for|at|on|by|in|this|due)\b"
    rf"|{TIME.pattern})"
    rf"[\w'’]+[ ,]+(?=[^□]*{TIME.pattern}){_A_TIME}[ □]*$",
    re.IGNORECASE,
)


def courtesy(text: str) -> set[int]:
    """吗 ends a polite order after "can you", and otherwise a question."""
    polite = re.search("(?:能|可以|可否).*(吗)[?？]?$", text[:500])
    return matched(text, COURTESY) | positions([polite.span(1)] if polite else [])
