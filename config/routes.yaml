# Rules, file kinds and input slots for the built-in skills. docs/routing.md explains the format; your own
# files, named in `planning.routes`, have the same one and come first.
#
# A rule's pattern must match the whole request, less "please" and the closing punctuation. Keep it
# narrow: what a rule matches is never declined.
rules:
  - use: meeting_minutes
    patterns:
      - ((write|take|make|draft|generate|create|do)( up)? )?(the )?(meeting )?minutes( (of|for|from) (this|the|that|our|today's|yesterday's) (meeting|call|recording|transcript))?
      - (把|将)(这个|这段|这份|这次)?(会议)?(录音|会议|记录)(整理|生成|写|做)成(一份)?(会议)?纪要
      - ((整理|生成|写|出)(一下|一份|个)?)?(会议)?纪要
  - use: asr_transcribe
    patterns:
      - transcribe( (this|the|that|my))?( (recording|audio|call|video|meeting|interview))?( file)?
      - (把|将)(这个|这段)?(录音|音频|语音)转(成|为|写成)(文字|文本)
  - use: weekly_report
    patterns:
      - ((write|make|generate|create|draft) )?((the|my|our|a|(last|this) week['’]?s) )?weekly report( for (last|this) week)?
      - ((生成|写|出|做)(一下|一份|个)?)?((上|本|这)周的?)?周报
  - use: project_status
    patterns:
      # Only an id that starts as a project's does: "How is GPT4 doing?" is left to recall.
      - 'how(?:[''’]?s| is) (?:project )?(?P<project_id>(?:p|prj|proj)-?\d+)(?: doing| going| coming along)?'
      - (?:what(?:['’]?s| is) the )?(?:status|progress) (?:of|on|for) (?:project )?(?P<project_id>(?:p|prj|proj)-?\d+)
      - (?:查一?下 ?)?(?:项目 ?)?(?P<project_id>(?:p|prj|proj)-?\d+) ?(?:项目)?的?(?:(?:进展|进度|状态)(?:怎么样了?|如何)?|怎么样了?)
  - use: pdf_extractor
    patterns:
      - extract( the| all)? (text|tables|text and tables) from( this| the)? pdf( file)?
      - 提取(这个|这份)? ?pdf ?(里|中)?的(文字|文本|表格|内容)

hints:
  - for: [meeting_minutes, meeting_tickets, asr_transcribe, diarize_speakers]
    files: [m4a, mp3, wav, flac, ogg, opus, aac, wma, amr, aiff, mp4, mov, mkv, webm, avi, m4v]
  - for: [meeting_minutes, meeting_tickets, read_transcript]
    files: [txt, md, vtt, srt, docx, json, csv]
  - for: [table_report, weekly_report, project_status]
    files: [csv, tsv, txt, xlsx, xlsm, xls, ods, json]
  - for: pdf_extractor
    files: [pdf]

  # The frame of a request decides, whatever the message or the title inside it is about.
  - for: create_ticket
    cues:
      - '^(?:open|file|raise|create|log|new)(?: an?)?(?: new| \w+[ -]priority| support)? (?:ticket|bug|jira)\b(?! (?:report )?template| #?\w*-?\d+$)'
      - ^(?:提|建|开|创建|新建|提交|报)一?[个张]?(?:工单|bug|缺陷)
    never:
      - \b(?:ticket|issue)s? (?:for|per) (?:each|every|all)\b|\bone (?:ticket|issue) per\b|^[^:："“]*(?:action items?|待办|行动项)|每[条个项].{0,8}[建开提].{0,3}单
  - for: meeting_tickets
    cues:
      - '\b(?:ticket|issue)s? (?:for|per) (?:each|every|all)(?: one| of them| (?:the )?(?:action|to-?do|follow).*)?$|每[条个项](?:待办|行动项)?都?[建开提].{0,3}单'
  - for: email_sender
    cues:
      - ^(?:e-?mail|mail|send|forward)(?:ing)?\b[^,;]*?[\w.-]@[\w-]+\.
      - ^给 ?[\w.+-]+@[\w.-]+ ?[发写]|^(?:用|通过)?邮件发|^发(?:[一个封]*邮件)?[到给] ?[\w.+-]+@
  - for: send_chat_message
    cues:
      - ^(?:tell|notify|ping|slack|message) (?:the|our) (?:\w+ )?(?:team|channel|group)\b(?!.*\be-?mail)
      - ^(?:[在跟]\w{0,6})?群里(?:说|通知)|^发群里?$
  - for: project_status
    cues: 项目的?(?:状态|进[度展])$|^check\s(?:on\s)?(?:p|prj|proj)-?\d+$
  - for: meeting_minutes
    cues:
      - (?-i:\bMoM\b)
      - ^(?:write|take|draft)(?:\sup)?\sthe\s(?:meeting\s)?minutes\b

  # Another action on the same object sounds much like the job itself.
  - for: [meeting_minutes, meeting_tickets, asr_transcribe, weekly_report, project_status, pdf_extractor, create_ticket, email_sender]
    never:
      - ^(?:delete|erase|archive|rename|cancel|close|reopen|undo|recall|unsend|print|translate|encrypt|compress|reschedule|postpone)\b(?![^,]*(?:,| then\b))
      - ^(?:删除|删掉|撤回|撤销|取消|归档|打印(?!机)|翻译|重命名|关闭)(?![^，,]*[，,])
      - ^把[^，,]*(?:删了|删掉|删除|撤回|取消|归档|打印出来|翻译成\w+|关掉|关了)$
      - '^remind me (?:to|at|on|about)\b|^提醒我'
      # A template is no job, unless it is the one to use.
      - '^(?!.*(?:\b(?:with|using|use|in|on) (?:[\w-]+ ){1,4}template|[用按][^,，]{1,8}模板))[^:：]*(?:\btemplate\b|模板)[^,，]{0,4}$'
  - for: [weekly_report, meeting_minutes]
    never: ^(?:when is|when are|where is|where are) (?:the|my|our) (?:weekly|minutes)\b|^who (?:took|takes|wrote) the minutes
  - for: weekly_report
    never: ^how much\b(?!.*\b(?:time|hours?|work|log))
  - for: table_report
    never: ^(?:add|insert|delete|rename|hide|freeze) (?:an? |the )?(?:\w+ )?(?:column|row)\b|\b(?:into|to|as)\s(?:an?\s)?(?:pdf|word|powerpoint|slides)\b|^sort\b(?!.*(?:total|sum|dup))|[加插]入?一[列行]
  - for: pdf_extractor
    never: ^(?:split|merge|combine|sign|rotate|fill)\b|转(?:换?成|为)? ?(?:图片|word|ppt|pdf)|合并|拆分|水印
  - for: email_sender
    never: '^reply\b(?!.*@)|\b(?:don[''’]?t|do not) send(?: it)?(?: yet)?$|(?:不要|先别|先不)发送?$'
  - for: [project_status, weekly_report]
    never:
      - ^(?:mark|set|change|assign|reassign|move|add|pause|approve|log \d+|book \d+)\b(?! up)
      - (?:改成|改为|设为|设成|标记?为|标成|指派给)|^给.*加
  # A question about an action is no order to take it.
  - for: [create_ticket, meeting_tickets, email_sender, send_chat_message]
    never:
      - ^(?:how (?:do|does|can|would|should|to|many)|why|when|where|who|which|what|did|have (?:you|we|i)|has|was|were|should|is there|do (?:i|we))\b(?!.*[,.?;:] \w)
      - ^(?:i|we)(?:['’]ve| have)? (?:already |just )?(?:sent|e-?mailed|posted|opened|filed|raised|created)\b
      - ^(?:draft|proofread|reword|rewrite)\b(?!.*\bsend\b)
      - ^[^，,:：]*(?:(?:怎么|怎样|如何|为什么|在哪里?|要不要|该不该)(?:才能)?(?:[提建开发报给]|创建)|(?:了[吗没]|了没有|过吗)$)
      - ^(?:起草|草拟|润色)(?!.*发)
  - for: [pdf_extractor, asr_transcribe, read_transcript]
    never: \b(?:aloud|out loud)\b|朗读|念出来

  # Of several slots for one input, the first that is found counts.
  - for: [meeting_minutes, meeting_tickets, diarize_speakers]
    number_slots:
      - \b(?P<speakers>\d\d?) speakers\b
      - (?P<speakers>\d\d?) ?[个位名](?:说话人|发言人)
  - for: [meeting_minutes, meeting_tickets]
    slots:
      - (?P<review>\b(?:(?:after|once|when|until) (?:I|we)(?:['’]ve| have)?|let (?:me|us)|(?:wait for|after) my) (?:review|approv|check|confirm|ok|sign)\w*)
      - (?P<review>\b(?:after|once) (?:approv|review)\w*|(?:确认|审核|审批|批准|过目|看过)(?:一下|完|过|通过)?之?[后再])
  - for: [meeting_minutes, meeting_tickets]
    slots:
      - '\b(?:with|using|use|in|on|and(?= the)) (?:the |an? |our )?(?!(?:the|an?|our|my|this|that|attached|same|usual)\b)(?P<template>(?:(?!(?:with|using|and|the|in) )[\w-]+ ){0,2}?[\w-]+) (?:template|layout)\b'
      - '\b(?:with|using|use|in|as) (?:the |an? )?(?P<template>stand[ -]?up|decisions[ -]only) (?:format|style)\b'
      - '\b(?:with |using )?(?:the )?template[:=]? (?P<template>standard|stand[ -]?up|decisions[ -]only)\b'
      - (?:(?:使|采|套)?用|按照?)(?![这那该此])(?P<template>(?:(?![用按把])[\w-]){2,14}?)的? ?模板
      - (?:(?:使|采)?用|按照?)(?P<template>站会)的?格式
  - for: meeting_minutes
    with: {template: decisions-only}
    slots:
      - \b(?:with )?(?:decisions[ -]only|(?:only|just) (?:the )?decisions)\b(?! (?:and|about|on|for|that|by|made)\b)
      - (?:只要|只写|只列出?|只保留|仅含?)决[议定](?![和与及、的])
  - for: [meeting_minutes, meeting_tickets, asr_transcribe]
    with: {model: large}
    slots:
      - '\b(?:with|using|use|on|and) (?:the |an? )?(?:(?:large(?:[ -]v3)?[ -]turbo|turbo|large|larger|big|bigger) (?:whisper(?: model)?|(?:speech |asr )?model)|whisper[ -](?:large(?:[ -]v3)?[ -]turbo|turbo|large|larger|big|bigger)(?: model)?)\b(?![ -](?:v\d|turbo))'
      - '(?:使|采)?用 ?(?:whisper ?)?(?:[较更]?大号?|large(?:-v3-turbo)?|turbo) ?的?(?:语音|识别|转写|whisper ?){0,2}模型'
  - for: [meeting_minutes, meeting_tickets, asr_transcribe]
    with: {model: large-v3}
    slots:
      - '\b(?:with|using|use|on|and) (?:the |an? )?(?:(?:large[ -]v3|largest|biggest) (?:whisper(?: model)?|(?:speech |asr )?model)|whisper[ -](?:large[ -]v3|largest|biggest)(?: model)?)\b(?![ -](?:v\d|turbo))'
      - '(?:使|采)?用 ?(?:whisper ?)?(?:最大|large-v3) ?的?(?:语音|识别|转写|whisper ?){0,2}模型'
  - for: [meeting_minutes, meeting_tickets, asr_transcribe]
    with: {model: medium}
    slots:
      - '\b(?:with|using|use|on|and) (?:the |an? )?(?:(?:medium) (?:whisper(?: model)?|(?:speech |asr )?model)|whisper[ -](?:medium)(?: model)?)\b(?![ -](?:v\d|turbo))'
      - '(?:使|采)?用 ?(?:whisper ?)?(?:中[等号型]?|medium) ?的?(?:语音|识别|转写|whisper ?){0,2}模型'
  - for: [meeting_minutes, meeting_tickets, asr_transcribe]
    with: {model: small}
    slots:
      - '\b(?:with|using|use|on|and) (?:the |an? )?(?:(?:small) (?:whisper(?: model)?|(?:speech |asr )?model)|whisper[ -](?:small)(?: model)?)\b(?![ -](?:v\d|turbo))'
      - '(?:使|采)?用 ?(?:whisper ?)?(?:小号?|small) ?的?(?:语音|识别|转写|whisper ?){0,2}模型'
  - for: [meeting_minutes, meeting_tickets, asr_transcribe]
    with: {model: base}
    slots:
      - '\b(?:with|using|use|on|and) (?:the |an? )?(?:(?:base) (?:whisper(?: model)?|(?:speech |asr )?model)|whisper[ -](?:base)(?: model)?)\b(?![ -](?:v\d|turbo))'
      - '(?:使|采)?用 ?(?:whisper ?)?(?:base) ?的?(?:语音|识别|转写|whisper ?){0,2}模型'
  - for: [meeting_minutes, meeting_tickets, asr_transcribe]
    with: {model: tiny}
    slots:
      - '\b(?:with|using|use|on|and) (?:the |an? )?(?:(?:tiny|smallest) (?:whisper(?: model)?|(?:speech |asr )?model)|whisper[ -](?:tiny|smallest)(?: model)?)\b(?![ -](?:v\d|turbo))'
      - '(?:使|采)?用 ?(?:whisper ?)?(?:最小|tiny) ?的?(?:语音|识别|转写|whisper ?){0,2}模型'
  - for: project_status
    slots:
      - '(?<![a-z0-9])(?P<project_id>(?:(?:p|prj|proj)[-_]?\d+(?:,? and |, | ?[和与、] ?))+(?:p|prj|proj)[-_]?\d+)(?![a-z0-9])'
      - (?<![a-z0-9])(?P<project_id>(?:p|prj|proj)[-_]?\d+)(?![a-z0-9])
      - '\b[Pp]roject (?-i:(?P<project_id>[A-Z][a-z]+(?: [A-Z][a-z]+)*))\b'
      - \bthe (?!(?:whole|entire|new|other|same)\b)(?P<project_id>(?:(?!the |of |on )[\w-]+ ){0,2}(?!the |of |on )[\w-]+) project\b
      - (?<![a-z0-9])(?P<project_id>[a-z][a-z0-9-]*)\s?项目
      - (?:^|[问查看下]|了解)(?:一?下)?(?P<project_id>(?:(?![这那哪各我咱查看问的]|一?下|了解)\w){2,12}?)(?:[这那]个)? ?项目
      - >-
        ^(?:how(?:['’]?s|\sis)|is|(?:what(?:['’]?s|\sis)\sthe\s)?(?:status|progress)\s(?:of|on)|any\supdates?\son|where\sare\swe\s(?:on|with))\s(?:the\s)?(?:project\s)?(?!(?:it|this|that|my|our|the|everything|project)\b)(?P<project_id>[\w-]+(?:\s[\w-]+){0,2}?)(?:\s(?:doing|going|coming\salong|progressing|on\s(?:track|schedule)|behind(?:\sschedule)?|delayed|late|done(?:\syet)?))?$
  - for: weekly_report
    slots:
      - \bteam ?[=:] ?(?P<team>[\w-]+)
  - for: table_report
    with: {keep_duplicates: true}
    slots:
      - '\b(?:keep(?:ing)?|leave|including|(?:don[''’]?t|do not|without) (?:remov|dropp?|delet)\w*) (?:the |any )?dup\w+(?: rows| in)?|\b(?:don[''’]?t|do not|no|without) de-?dup\w*|(?:不要?|不用|别|无需)去重|保留重复的?[行项]?'
  - for: table_report
    with: {keep_duplicates: false}
    slots:
      - '\b(?:drop|remov|delet|strip|ignor|exclud|skip|without|get rid of|clean|take out|leave out|no)\w*(?: out| up)? (?:the |any |all )*(?:dup(?:e|licate)d?s?|repeat(?:s|ed)|identical)\b|\bde-?dup\w*'
      - 去(?:一?下|个)?重|(?:去掉|去除|删除|删掉|剔除)重复的?(?:行|项|数据|记录|订单)?|重复的?(?:行|项|数据|记录|订单)?[,，]?都?(?:去掉|删掉|删除)后?
  - for: pdf_extractor
    number_slots:
      - '(?P<page_range>\b(?:pages? \d+ ?(?:[-–]|to) ?\d+,? (?:but )?)?(?:skip(?:ping)?|except(?: for)?|excluding|without|but not|but|leav(?:e|ing) out|ignor(?:e|ing)|apart from) (?:the (?:1st|first|last|cover) page|the first \d+ pages|pages? \d+(?:(?: ?[-–] ?| to |,? and |, ?)\d+)*))'
      - '(?P<page_range>\b(?:(?:from |starting (?:from|at|on) )?page \d+ (?:and )?on(?:wards?)?\b(?! \w)|(?:from )?page \d+ onwards?|(?:starting (?:from|at|on)|after) page \d+))'
      - '(?P<page_range>(?:跳过|除了|不要|不含|去掉)第? ?\d+(?: ?[-~到至,，、和] ?第? ?\d+)* ?页(?:[以之]?外)?|从?第 ?\d+ ?页(?:起|开始|及以后|往后))'
      - (?P<page_range>\b(?:first|last) (?:\d+ pages|page)\b|(?:前|最后) ?\d+ ?页)
      - '\b(?:pages?|pp?\.) ?(?P<page_range>\d+(?:(?: ?[-–] ?| to | through |,? and |, ?)(?:pages? )?(?:\d+|the end))*)\b(?! on(?:wards?\b|$))'
      - \b(?P<page_range>\d+)(?:st|nd|rd|th) page\b
      - '(?<![\d前后])(?P<page_range>\d+(?: ?页? ?[-~到至,，、和] ?第? ?\d+)*) ?页(?!到|至|[以之]后|起|开始|的 ?pdf)'
  - for: create_ticket
    slots:
      - '(?:\bassign(?:ed)?(?: it)? to |(?:指派|分配)给 ?)(?!(?:the|me|someone)\b)(?P<assignee>[\w.@-]*\w)'
      - '\b(?:ticket|issue|bug) for (?P<assignee>(?-i:[A-Z][a-z]+))(?=:| (?:titled|called|about|saying|to)\b)'
      - '["”] for (?P<assignee>(?-i:[A-Z][a-z]+))$'
      - \b(?P<priority>low|medium|high|urgent)[ -]priority\b
      - '\b(?:ticket|issue|bug|request|jira|help ?desk)\b[^:：,"“]{0,30}?(?<!\d)[:：](?!//) ?(?P<title>.+?)(?:,? (?:and )?(?:then |(?:with )?□|assign|post it|e-?mail it|due ).*)?$'
      - >-
        \b(?:ticket|issue|bug|request|report|jira),?\s(?:(?:with|to|for|in)\s(?:the\s)?[\w□]+\s(?=about|regarding|saying|because|titled|called|(?<=□\s)to\s))?(?:about|regarding|saying|titled|called|because|for|that\ssays|to(?=\s(?!IT\b|the\b|support\b|ops\b)\w+\s\w))\s["“]?(?!(?:this|that|it|me|us|(?-i:[A-Z][a-z]+))(?:$|,|\sand\b|\splease))(?P<title>.+?)["”]?(?:,?\s(?:and\s)?(?:then\s|(?:with\s)?□|assign|post\sit|e-?mail\sit|due\s(?!to\b)).*)?$
      - (?:工单|[个张]单|缺陷|bug)(?:[:：]|[,，] ?(?:标题|内容)[是为]?[:：]?|[,，](?!然后|并|指派|分配|谢)) ?(?P<title>.+?)(?:[,，] ?(?:然后|并?指派|并?分配).*)?$
      - 关于(?P<title>.+)的(?:工单|单|缺陷|bug)
      - \b(?:an?|new) (?:ticket|issue|bug)(?:,| [-–—]) (?!and|then|assign|please|thanks|due)(?P<title>.+?)(?:,? (?:and )?(?:then |(?:with )?□|assign|post it|e-?mail it|due (?!to\b)).*)?$
      - ^(?P<title>[^,，]{4,})[,，](?:请|麻烦|帮我|帮忙)*(?:提|建|开|创建|提交|报)一?个?(?:工单|单|bug|缺陷)
      - '^(?P<title>\S+(?: \S+){2,}?)[,.;] (?:please |(?:can|could) you |so )*(?:open|file|raise|create|log|make) an? (?:ticket|issue|bug)(?: for (?:it|this|that))?$'
  - for: send_chat_message
    slots:
      - '^[^"“「]*["“「](?P<text>[^"”」]+)["”」][^"“「]*$'
      - \b(?:post|send|say|announce) '(?P<text>.+)' (?:to|in|on)\b
      - (?:\b(?:channel|team|group|chat|slack|dingtalk|feishu|wecom)|群里?|大家|消息|通知)[:：] ?(?P<text>.+)$
      - '^(?:post|send|say|tell|message|notify|announce|ping|slack|[在给往发告通])[^:：]{0,40}(?<!\d)[:：](?!//) ?(?P<text>.+)$'
      - (?:\bsaying|\b(?:tell|notify|let|slack|ping|message|inform|remind|post|announce)\b.{1,40}? that) (?P<text>.+)$
      # A statement, and not "the result" of the step before.
      - '\b(?:tell (?:the |our )?(?!(?:me|us|the|our)\b)\w+(?: channel| group| team)?|let .{1,30}? know) (?!(?:how|what|about|if|whether|when|who|on|in|via)\b)(?P<text>(?=.*(?:\b(?:is|are|was|were|has|have|will)|\w[''’](?:s|m|re|ll))\b).+)$'
      - (?:(?:群里?|频道)[,，]?(?:说一[声下]|说|告诉大家|通知大家|提醒大家)|通知(?:团队|大家)|跟(?:团队|大家)说)(?:一[声下])?[,，:：]?(?!一[声下]|结果|这个|它)(?P<text>.{4,})$
  - for: email_sender
    slots:
      - '(?:\b(?:subject|titled)(?: line)?(?: is)?|主题[是为]?|标题[是为]?)[:：]? ?["“''「](?P<subject>[^"”''」]+)["”''」]'
      - (?:\b(?:saying|that says|body)|正文[是为]?|内容[是为])[:：]? ?["“「](?P<body>[^"”」]+)["”」]
      - '(?:\b(?:with(?: the)?|,) subject(?: line)?:? |, subject:? |主题[是为:：] ?)(?P<subject>[^"“「,，]+?)(?=$|[,，]| (?:and |with )?(?:the )?(?:body|saying)\b)'
      - '(?:\b(?:saying|that says|to say|(?:and|,) (?:the )?body)[: ]|正文[是为:：]|内容[是为:：]) ?(?P<body>[^"“「].*?)(?:[,，] ?(?:and )?(?:cc |抄送).*)?$'
      - '@[a-z0-9.-]+:? ["“「](?P<body>[^"”」]+)["”」]$'
      - >-
        (?:@[a-z0-9.-]+(?:[:：]\s?|\sthat\s|,?\s(?:and\s|to\s)?(?:tell(?:ing)?\s(?:him|her|them)|let(?:ting)?\s(?:him|her|them)\sknow)\s(?:that\s)?(?!to\b|about\b))|(?:邮件|@[a-z0-9.-]+)\s?[,，]?(?:告诉[他她]们?|跟[他她]说|就?说(?!明[^天年早晚])(?:一[声下])?)[,，:：]?)(?P<body>[^"“「].*?)(?:[,，]\s?(?:and\s)?(?:cc\s|抄送).*)?$
      # A body of its own would take the place of what the step before made.
      - (?P<attach_files>\b(?:send|e-?mail|mail|attach|forward) (?:the (?:workbook|excel|spreadsheet|xlsx|docx)\b|(?:it|them)\b(?=.*\b(?:saying|that says|to say)\b))|\bas an attachment|作为附件|把 ?excel)
