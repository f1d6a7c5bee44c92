"""The ways in which people propose, settle and take back a decision, in English and Chinese."""

import re


def _either(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_WE = r"(?:we|everyone|everybody|the (?:team|group|board|committee|council|meeting))"
_ADVERBS = (
    r"(?: (?:all|now|just|finally|also|both|hereby|therefore|unanimously|officially|basically"
    r"|definitely|pretty much))*"
)
_CHOSE = r"(?:decided|agreed|resolved|chosen|chose|opted|voted|settled on|approved|landed on)"
_SETTLED = r"(?:decided|settled|agreed|final|approved|official|locked in|carried|unanimous)"
_SO_BE_IT = (
    r"就(?:这么|这样|按这个|照这个?|按你说的|照\w{1,3}说的)[定办来做]|[说敲]定了|一致通过|全票通过"
)

#: Says outright that something is decided.
DECLARES = _either(
    rf"\b{_WE}(?:'ve|'re|'s| have| has| are| is)?{_ADVERBS}(?: have)? {_CHOSE}\b(?! with\b"
    rf"| to disagree)",
    rf"\b{_WE}{_ADVERBS} agrees? (?:to|on)\b"
    rf"|\bI(?:'ve| have){_ADVERBS} (?:decided|made up my mind)",
    r"\b(?:everyone|everybody|we all) agrees? (?:that )?(?=we (?:should|will)|we'll)"
    r"|\b(?:I|we)(?:'m|'re| am| are|'ve| have) sign(?:ing|ed) off on\b"
    r"|\b(?:the|our) conclusion is (?:that we(?:'ll| will)|to)\b",
    rf"\b(?:it|that)(?:'s| is| was| has)(?: been)?{_ADVERBS} {_SETTLED}(?=[,.:;!]| that| to| then"
    rf"|$)",
    r"\b(?:(?:the|our|my|final) (?:decision|verdict|consensus)|(?:my|final) call)(?: \w+){0,4} is\b"
    r"(?! (?:not|still|up to|yours|pending|due|whether|going to be|hard|difficult|made by|based))",
    r"^(?:\w+, )?(?:(?:final )?decision(?: made)?|decided|agreed|resolved|settled)(?: then)?[:,] ",
    rf"\b{_WE}(?:'ve| have| has)? (?:made|reached|taken|come to) (?:a|the|our) (?:final )?decision",
    r"\b(?:we(?:'ll| will|'re| are|'re going to| are going to|'re gonna)?|let's)(?: just)?"
    r" (?:go(?:ing)? (?:ahead )?with|stick(?:ing)? with|settle on|opt for"
    r"|go(?:ing)? for(?! (?:it|lunch|dinner|an? (?:walk|drink|coffee))\b))\b",
    r"\bmotion\b.*\b(?:carries|carried|passes|passed)|\b(?:is|are)(?: now| hereby)? approved\W*$",
    r"^(?:\w+, )?(?:[\w'-]+ ){1,4}(?<!\bthat )(?<!what )(?<!how )(?<!here )"
    r"(?<!when )(?<!think )(?<!as )it is(?:,? then)?[.!]$",
    r"(?:我们|咱们|会议|大家|会上|董事会|委员会|^|[，,]|经\w{2,4})(?:已经?|一致|最[终后]|正式|现在"
    r"|今天|就|都)*"
    r"(?:决定(?![权性着于不因]|了(?![，,：:])|的)|商定|议定|敲定|拍板|一致(?:同意|通过)|达成一致"
    r"|确定(?=[用采选由在把按了]))",
    r"(?:最[终后]的?|我们的|我的|会议)(?:决定|决议)(?:是|[：:])|^(?:决定|决议|结论)(?:是|[：:])"
    r"|大家都?同意",
    rf"{_SO_BE_IT}|(?:^|[，那就])定了|就定(?![位义制价])|定下来了|(?:表决|投票|审议)通过"
    rf"|(?:方案|预算|提案|议案)(?:通过|批准)了?[。，]",
    r"(?:那|[咱我]们)就(?:用|选|按|采用)",
)
#: Sets a rule or a course, without saying that it decides.
LAYS_DOWN = _either(
    r"\b(?:from now on|going forward|no exceptions|we'll|we will|let's)\b",
    r"从今往后|从现在[起开]|一律|禁止|不许|就[按用选]|咱们就|那就(?![是就拿])",
)
#: Agrees with the last proposal, in so many words.
AGREES = _either(
    r"^(?:(?:yes|yeah|yep|ok|okay|good|great|right|fine|sure|alright|all right|so|then)\W+)*"
    r"(?:agreed|(?:I|we)(?: all)? agree|(?:that )?sounds (?:good|great|like a plan)|seconded"
    r"|deal\W*$"
    r"|(?:that )?works for (?:me|us)|that works|fine (?:by|with) me|no objections?|all in favou?r"
    r"|let's (?:do|go with) (?:that|it|this)|we'll do that|(?:that's a )?good (?:idea|plan|call)"
    rf"|go for it|do it\b|(?:that's |it's |motion )?{_SETTLED}\b|that settles it|makes sense)",
    r"^(?:(?:好的?|行|嗯|对|可以|那)[，。]?)*(?:我们?也?|大家)?都?(?:同意|赞成|没有?意见|没有?异议"
    r"|附议|通过[。！]|好主意"
    rf"|觉得(?:行|可以)[。，]|{_SO_BE_IT}|定了|就这样吧?[。！])",
)
#: Closes the matter, whether or not it was put as a proposal.
CLOSES = _either(
    rf"\b(?:(?:that|it)(?:'s| is)|motion(?: is)?) {_SETTLED}|settles it|^decided",
    r"\bmotion (?:carries|passes|passed)|\bso be it\b|\bdecision (?:is )?made(?=\W*$)",
    _SO_BE_IT,
)
#: Closes it, and the next sentence may say how.
ANNOUNCES_THE_OUTCOME = _either(
    rf"\b(?:it(?:'s| is) {_SETTLED}|decision (?:is )?made)(?:,? then)?\W*$"
)
#: Agrees, in the word with which a chair sums up.
SUMS_UP = _either(r"^(?:\w+, )?agreed(?:,? then)?\W*$", r"^(?:\w+，)?同意\W*$")
#: After words that close a matter, this is what will be done. The match is only its frame.
SETS_A_COURSE = _either(
    r"^(?:\w+, )?we(?:'ll| will|'re going to| are going to)? (?!(?:have|had|were|did|all|need)\b)",
    r"^[我咱]们(?![的都已])|推迟|提前到|取消|改[为成到用]",
)
#: Reports trouble, which is the reason for a decision and not the decision.
COMPLAINS = _either(
    r"\b(?:fail(?:s|ed|ing)?|broken|crash(?:es|ed|ing)|problem|worrie[sd]|too \w+|is late)\b",
    r"失败|出错|崩溃|坏了|有问题|担心|太\w了",
)
#: Agrees, or only shows that the speaker is listening.
NODS = _either(
    r"^(?:yes|yeah|yep|ok|okay|sure|fine|good|great|perfect|alright|all right|absolutely)"
    r"(?:\W+(?:please|then|sure|fine|good|let's))?[.!]*$",
    r"^(?:(?:好[的啊吧]?|行[啊吧]?|可以|没问题)[，。！]?)+$",
)
#: Turns a proposal down, where an objection may only add to it.
REFUSES = _either(
    r"^(?:no|nope)\b(?! objection| problem| worries)|disagree|don't agree|\bagainst (?:that|it)\b",
    r"不行|不同意|不赞成|我反对",
)
OBJECTS = _either(
    r"^(?:\w+, )?(?:no\b(?! objection| problem)|nope|but|wait|hold on|hang on)|disagree|, but\b",
    r"\b(?:don't (?:think|agree|like)|not (?:so )?sure|rather not|not yet|too (?:early|soon))\b",
    r"不行|不同意|不赞成|反对|不合适|不太好|再[想看说议]|但是|不过|可是",
)
#: Its match is only the frame around what is proposed.
PROPOSES = _either(
    r"\b(?:I(?:'d| would)?(?: like to)? (?:propose|suggest|recommend|vote|say(?= we))"
    r"|I move(?= that| to| we)"
    r"|my (?:proposal|suggestion) is)(?: that)?(?: we(?: should)?| to)? ",
    r"\b(?:let's|shall we|should we|why don't we|why not|(?:how|what) about(?: we)?|what if we"
    r"|all (?:those )?in favou?r of|we should(?! have)|we ought to"
    r"|can we agree(?: to| on| that)?)(?: just| all)? ",
    r"我?(?:建议|提议)(?![是的])(?:我们|咱们)?|要不然?(?![要是])(?:我们|咱们)?|不如|干脆"
    r"|我觉得(?:我们|咱们)?(?:应该|可以)",
    r"(?:我们|咱们)(?:就|还是)?(?=.*(?:吧|怎么样|好不好|如何)\W*$)",
)
#: About how the meeting itself goes on.
PROCEDURE = _either(
    r"(?:move on|(?:get )?start(?:ed)?(?: with|\W*$)|begin|kick off|see\b|say\b|talk|discuss"
    r"|look at"
    r"|(?:have|take) a (?:[\w-]+ ){0,2}(?:look|break)"
    r"|go (?:over|through|round|around|back|on|to)|wrap|hear"
    r"|(?:turn|move|come back|get back) to|think|assume|suppose|finish\W*$|call it a day|recap"
    r"|decide"
    r"|(?:leave|stop) (?:it |t?here)|stop\W*$|hope|be (?:clear|honest)|not (?:decide|get)|revisit)",
    r"先?(?:开始|讨论|看[看一]|聊|说[说一]|休息|继续|进入|散会|过一|下次|再[想看说议])",
)
#: Before the words that decide, these show that nothing was.
UNSETTLES = _either(
    r"n't\b|\b(?:not|never|nothing|nobody|if|unless|suppose|supposing|imagine|assuming|once|when"
    r"|until"
    r"|before|whether|would|could|might|maybe|perhaps|wish|hope|say|thought|why|how|what)\b",
    r"如果|要是|假如|假设|万一|一旦|是否|[没未不]|可能|也许|希望|等到?|怎么|为什么|以为",
)
#: The decision was someone else's, or is only remembered.
ELSEWHERE = _either(
    r"\b(?:last (?:week|month|year|time|meeting|quarter|spring|summer|autumn|fall|winter)|yesterday"
    r"|ago|previous(?:ly)?|originally|back (?:then|in)|at (?:the|that) time|remember|apparently)\b",
    r"\b(?:said|says|told|heard|according to)\b|\bin (?:19|20[01])\d\d",
    r"\bmy (?:wife|husband|partner|family) and I\b",
    r"上[次周回]|上个月|去年|前年|昨天|当时|当初|当年|那时|后来|曾经|原[来本先]|本来|的时候|听说"
    r"|据说|[他她]们?说",
)
OTHERS_DECIDE = _either(
    r"\b(?:they|he|she|(?!we\b|have\b|has\b|all\b|is\b|are\b|was\b|been\b|I\b)(?<!')\w+)(?:'ve"
    r"| have| has)? (?:decided|chose|opted)",
    r"[他她]们?|对方|人家",
)
STILL_OPEN = _either(
    r"\b(?:(?:\w+n't|not|never|nothing)(?: \w+){0,3} (?:decided?|agreed?|settled?|final|approved)"
    r"|no decision|undecided|(?:need|have|has|yet|got) to (?:be )?(?:decide|agree)"
    r"|decide (?:later|on|next)|decision is (?:still )?(?:pending|open|up to)"
    r"|leave (?:it|that) open|up in the air"
    r"|(?:decided|agreed) (?:on )?nothing)",
    r"[没未不]有?(?:最终|做|能)?(?:决定|定|确定|敲定|达成|通过)|再(?:决定|定|议)|待定|定不了"
    r"|决定不了",
)
#: Takes back what was just said, whatever that was.
TAKES_BACK = _either(
    r"\b(?:(?:scrap|scratch|forget|strike|cancel|undo|reverse) (?:that|it"
    r"|this)(?: decision)?\b(?! \w)"
    r"|actually,? no\b|no,? wait|wait,? no|on second thoughts?|take (?:that|it) back"
    r"|changed? (?:my|our) minds?|change of plan|let's not\W*$|leave (?:it|that) open"
    r"|put (?:that|it) on hold)",
    r"^(?:\w{1,3}，)?(?:还是)?(?:不对|算了|等等，不|那?(?:改|更正)一下，)|改主意|当我没说|收回"
    r"|刚才.{0,8}(?:不算|作废|取消)",
)
#: Overturns an earlier decision on the same subject.
OVERTURNS = _either(
    r"\b(?:instead|after all|no longer|scrap|scratch|revers\w+|overturn\w*|cancel\w*"
    r"|call(?:ed|ing)? off"
    r"|is off|won't|not going (?:to|with)|we're not|we are not|let's not|forget)\b",
    r"改[为成到用回在]|换成|推迟到|还是|取消|撤[回销]|推翻|作废|不\w{1,8}了",
)
