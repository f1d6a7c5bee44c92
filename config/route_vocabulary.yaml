# The words in which each built-in job is asked for; docs/routing.md explains the keys.
#
# A word belongs under `vocabulary` only if the job does all that it asks, whatever the inputs.
# A group named `any` stands for words of the user's own, such as the name of a meeting.
hints:
  - for: [meeting_minutes, meeting_tickets, asr_transcribe, diarize_speakers, read_transcript, extract_actions]
    vocabulary:
      - (?:meeting|mtg|call|stand-?up|sync|huddle|session|discussion|review|retro(?:spective)?|check-?in|catch-?up|kick-?off|workshop|interview|conversation|all[ -]hands|1:1|one-on-one|planning|webinar|lecture|talk|town ?hall|committee|hearing|podcast|demo|briefing)s?
      - (?:recording|audio|video|voice|memo|voicemail|clip|transcript|speech|zoom|teams(?= (?:call|meeting|transcript))|mp[34]|wav|m4a|vtt|srt|txt|text|attachment|file)s?
      - (?:this|the|our|that|today['’]?s|yesterday['’]?s) (?P<any>(?:(?!(?:and|of|for|from|in|to|the|this|with|first|last|next)\b)[\w-]+ ){1,2})(?:meeting|call|stand-?up|sync|session|review|retro|check-?in|kick-?off|workshop|interview|committee|discussion)
      - (?:today|this (?:morning|afternoon))['’]?s|(?:weekly|daily|monthly)(?= (?:\w+ )?(?:meeting|call|sync|stand-?up))|my(?= (?:recording|meeting|call|voice|interview|file|transcript))
      - (?:早|晨|例|周|评审|电话|项目|部门|团队|客户|复盘|站|启动|需求|产品)*会议?[上里中]?|开会|录音|音频|语音|视频|电话|通话|讨论|采访|访谈|讲座|对话|记录|速记稿?|文字稿?|转写稿?|内容|今天的?|刚才的?|这通
    harmless:
      - (?:yesterday|last week|this week|\w+day)['’]?s|this (?:morning|afternoon)s?|(?P<any>[a-z]+) (?:call|meeting|planning)|hour[ -]long|long|with the \w+|[上下]午的|昨天的?|早上的
      - (?P<any>[^\0-~]{2})(?:会议|电话|录音|语音)|>|after (?:the|this)(?= (?:\w+ )?(?:meeting|call|session))

  - for: meeting_minutes
    result:
      - (?:meeting )?(?:minutes|mins|notes)|summary|recap|write-?up|mom|summari[sz]e|纪要|会议记录|总结|摘要
    vocabulary:
      - minute|sum(?= (?:\w+ ){0,2}up)|boil|down|gist|digest|overview|rundown|tl;?dr|outline|document|note|record|capture|transcribe
      - (?:with|including|and) (?:(?:the |any |all |key )*(?:decisions|action items|actions|to-?dos|next steps|points|owners|deadlines|due dates)(?:,? and |, )?)+(?! from)
      - '(?:as an? |in |an? )(?:word|docx|markdown)(?: doc(?:ument)?| file)?|doc'
      - 提炼|梳理|概括|归纳|理一理|捋|记|转写?|(?:包[括含]|和|列出)(?:[和与、]?(?:待办(?:事项)?|行动项|决[定议]|结论|负责人))+
    harmless:
      # Whoever asks for a part gets it with the rest, but may not want the rest sent.
      - (?:key|main) (?:point|takeaway|outcome|decision)s?|takeaways?|highlights|outcomes?|conclusions?|decisions?|decided?|deciding|agreed?|agreements?
      - 'actions?(?: items?| points?)?|to-?dos?|tasks?|next steps|follow[ -]?ups?|owners?|deadlines?|due dates?|attendees|including|include'
      - 要点|重点|结论|决[定议]|决策|共识|待办(?:事项)?|行动项|任务|分工|负责人|截止(?:日期|时间)|包[括含]
      # The minutes are the answer to any question about the meeting as a whole.
      - (?:^|(?<=[,.;!] ))(?:so )?(?:what|who|which|how|did(?= (?:we|they|anyone)))\b(?P<any>(?-i:[^,.;A-Z]|I\b)*)
      - (?:^|(?<=[,，。]))(?P<any>[^,，。a-z]*(?:啥|什么|哪些|谁)[^,，。a-z]*)
      - (?:fill|catch) me (?:in|up)|by when|end(?:ed)? up|after (?:the|this)|someone who missed it|need to do|have to do
      - discussed|said|talked|covered|happened|brief|short|concise|formal|official|structured|important|main|key|assigned|everyone|people|came
      - 讲|说|聊|定|事情?|负责|跟进|达成|最后|主要|那些|正式|简[要短]

  - for: meeting_tickets
    result:
      - (?:ticket|issue)s|(?:ticket|issue)(?= (?:per|each|(?:for|from|out of) (?:each|every)))|(?<=(?:item|task| one) into a )(?:ticket|issue)|(?<=[成开建提] )(?:ticket|issue)|jira|(?:issue )?tracker|(?<!成一[个张])工单|(?<=[建开提])单
    vocabulary:
      - create|open|file|raise|log|make|turn|put|push|convert|add|enter|generate|one|each|every|per|everything|everyone|everybody|out of|separate
      - 'actions?(?: items?| points?)?|items?|to-?dos?|tasks?|next steps|follow[ -]?ups?|(?:that )?we (?:agreed(?: on| to do)?|discussed)|agreed|raised|assign(?:ed)?(?= (?:\w+ ){0,3}owners?)|owners?'
      - (?:write|make|take|do|read|extract|find|pull|go through)(?= (?:up |out )?(?:the|this) )|minutes|notes
      - 创建|新建|[建开提转变]|提交|生成|录入|每一?[条个项]|各个?|分别|待办(?:事项)?|行动项|任务|事项|整理(?=会议|纪要)|纪要|[一到上]|出来

  - for: asr_transcribe
    result:
      - transcript(?:ion)?|transcribe|text|逐字稿|文字稿?|文本
    vocabulary:
      - ^just(?= the (?:raw )?(?:transcript|text))|raw|word[ -]for[ -]word|verbatim|exact(?:ly)?|words|writing|written|type|down|out|said|says|spoken|captions|subtitles|time(?:stamp)?s|timed|plain|>|he|she|they
      - 转[写录换]?|识别|听写|变|打|字幕?|时间戳

  - for: diarize_speakers
    vocabulary:
      - speakers?|voices?|people|person|diari[sz]\w+|spoke|speaks?|speaking|talks|talking|said|says|separate|split|label(?:s|led)?|identify|tell|apart|by|each|every|lines?|part|when|figure|different|many|transcribe
      - 区?分开?|标[出注记]?|识别|说话人?|发言人?|不同|人|每句话|说|几

  - for: [read_transcript, extract_actions]
    vocabulary:
      - parsed?|load|import|(?:speaker )?turns|speakers?|segments?|utterances|timed|time(?:stamp)?s|subtitles?|export|json|structured|said|by|each
      - 解析|加载|导入|字幕|每个人|说的话|按|发言人?|分段|片段|飞书妙记|结构化|已
  - for: extract_actions
    vocabulary:
      - 'actions?(?: items?)?|to-?dos?|owners?|deadlines?|decisions?|抽取|待办(?:事项)?|行动项|负责人|截止日期'

  - for: [table_report, weekly_report, project_status]
    vocabulary:
      - (?:spread)?sheets?|tables?|csv|tsv|xlsx?|excel|workbook|(?:the|this|raw|csv|excel) data(?! (?:team|and))|export|attachment|numbers|figures|overall|report|summary|summari[sz]e|calculate|compute
      - (?:用|做成|生成|导出|出) ?(?:excel|表格?)|报?表格?|数据(?![组部中平团仓])|报告|汇总|情况|总结|统计|计?算|分析

  - for: table_report
    result:
      - totals?|how much|多少钱?|tables?|report|breakdown|summary|workbook|excel|spreadsheet|numbers|figures|sums?|averages?|counts?|(?<=\w )(?:by|per)|汇总|统计|表格?|报表
    vocabulary:
      - (?:this|these|attached) (?P<any>\w+ )(?:(?:spread)?sheet|table|csv|file|data|export|list)|(?:sales|orders?|expenses?|invoices?) (?:(?:spread)?sheet|table|csv|file|data|export|list)
      - '(?:order|row|record|transaction|line|one|purchase|deal|value)s?|entries|pivot|(?<!the )(?:bar )?(?:chart|graph)|plot|group(?:ed)?|aggregate|roll(?: ?up)?|tally|tot|crunch|columns?|so far|analy[sz]e|break|broken|down|split|wise|sell|sold|spent|(?<!total )(?<!the )(?<=\w )spend(?=\?|$| (?:on|in|last|this)\b)|bring|brought|make|made'
      - (?:销售|订单|费用|明细|流水)(?:表格?|数据|记录|明细)|流水|订单|记录|交易|分组|分类|分别|透视表?|图表?|柱状图|[卖画]|[笔单](?=[的平金销])
    harmless:
      - 'clean(?:ed)?(?: (?:it|this))?(?: up)?|chart|compare(?= \w+ (?:by|across))|looking|doing|清洗|清理'

  - for: weekly_report
    result:
      - (?:weekly|wkly|week['’]?s?) (?:(?:work|status|team|hours) )?(?:report|summary|update)|the weekly(?! \w+ing)|report|summary|hours|周报|工时
    vocabulary:
      - (?:work ?|time ?)?logs?|time ?sheets?|hours?|time|work(?:ed|ing)?|logged|spen[dt](?:ing)?|booked|went|entries|totals?|sum|add|breakdown|break|broken|down|overview|recap|how (?:many|much)|markdown
      - '(?:by|per|each|every) (?:person|people|project|(?:team )?member|employee)(?: and (?:by |per )?(?:person|project))?|who (?:\w+ )?(?:the )?most|rpt|wkly|status(?= report)|every(?:one|body)|people|teams?|projects|members?|staff|weekly(?= (?:hours|time|work|totals))|the week|week(?<=for the week)'
      - 工作(?:日志|记录|情况)?|日志|记录|一周|团队|项目|(?:按|每个?|各)(?:人员?|项目|成员)|所有人|大家|投入|花|时间|小时|合计|总
    harmless:
      - my(?= (?:weekly|team|report))|(?:up to|get done|accomplish\w*)|干|我的

  - for: project_status
    result:
      - status|progress|update|进[度展]|状态
    vocabulary:
      - projects?|how(?:['’]?s)?|is|are|summary|摘要|block(?:ing|ers?)|doing|going|coming along|progressing|getting on|along|look up|latest|current|news|state|health|stands?|far|where (?:are we|does|is)|what(?:['’]?s| is)|about|tell
      - 'on (?:track|schedule|time)|behind|schedule|late|delayed|at risk|risks?|problems?|issues?|blocked|finished|complete|check(?: on)?|these days|happening|shape'
      - 项目|最新|怎么样了?|咋样了?|如何|顺利|风险|延期|到哪(?:一步|儿)?|完成?|多久|能|问|了解|看|当前|问题
    harmless:
      - 'owns?|owner|responsible|in charge|leads?|due(?: date)?|deadline|负责人?|截止(?:日期|时间)?|什么时候'

  - for: pdf_extractor
    result:
      - text|tables?|contents?|文字|文本|表格|内容
    vocabulary:
      - pdf|txt|plain|words|doc|attachment|rip|parse|copy|dump|scrape|open|out|says?|written|inside|everything|data|numbers|every|each|pages?|>|ocr|scan(?:ned)?
      - (?:this|the|that|attached) (?P<any>(?:(?!(?:and|of|from|in|the|this|first|last|second)\b)[\w-]+ ){1,2})pdf|(?:this|the|attached) (?:contract|paper|invoice|manual|brochure|statement)
      - 解析|识别|[抠提导转]|正文|里面|字|页|论文|合同|报告|第

  - for: create_ticket
    result:
      - '(?:jira |support |bug )?(?:ticket|issue)|bug(?: report)?|jira|request|help ?desk|tracker|support|工单|单|缺陷|(?<=报个)修'
    vocabulary:
      - create|open|file|raise|log|make|new|submit|report|add|put in|get|going|titled?|called|创建|新建|提交|[建开提报记]|问题|标题[是为]?

  - for: [send_chat_message, email_sender]
    vocabulary:
      - results?|output|over|out|off|quick|short|一[条封]|结果|发送?|[到至]
  - for: send_chat_message
    vocabulary:
      - post|send|share|say|saying|tell|announce|notify|message|msg|note|notice|announcement|reminder|heads[ -]up|let|know|everyone|text|following
      - 消息|通知|说|告诉|大家|一声|推送
  - for: email_sender
    vocabulary:
      - '(?:e-?mail|mail|send|forward)(?:ing)?|shoot|fire|drop|ping|share|by(?= e?-?mail)|via|message|note|saying|subject(?: line)?|body|attach(?:ment|ing)?|copy'
      - file|document|doc|(?:this|attached) (?:pdf|csv|(?:spread)?sheet|report|contract|invoice|slides|deck|photo|picture|image|recording|transcript)
      - 邮[件箱]?|转发|文件|文档|作为|写(?=一?封)|封|主题|正文|说
