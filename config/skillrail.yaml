## Every setting, at its default or with an example. Copy this file to `skillrail.yaml` in the
## folder that you work in, or name it in SKILLRAIL_CONFIG, and uncomment what you need.
##
## The environment overrides the file: `lease_seconds` is SKILLRAIL_LEASE_SECONDS, and
## `channels.team.url` is SKILLRAIL_CHANNELS__TEAM__URL. Workers read the settings when they start.

## --- Redis and files

## redis://, rediss://, unix:// or redis+sentinel://HOST:PORT,HOST:PORT/SERVICE/DB.
## Without it, a private Redis and worker start on demand.
#redis_url: redis://:PASSWORD@127.0.0.1:6379/0
## Lets several installations share one Redis.
#key_prefix: skillrail
## Holds the private Redis, its logs, and the file store unless storage_url is set.
#home: ~/.skillrail
## A folder or S3 bucket that every worker and client can reach, and fsspec's options for it.
#storage_url: s3://skillrail/files
#storage_options: {endpoint_url: "https://s3.example.com"}
## The largest input file or upload.
#max_file_mb: 8192
## How long a finished run, its idempotency key and its files are kept.
#retention_days: 30

## --- Workers

## A silent worker's step is given up after about this long; a killed worker's sooner, if it is safe
## to repeat. Use one value on all workers.
#lease_seconds: 15
## Queues that each worker serves with a pool of their own, and its size. By default `speech`
## has one process for every four cores.
#dedicated_queues: {planning: 1, speech: 1}
## The private Redis and worker stop after this long with nothing to do.
#idle_seconds: 600

## --- Skills

## Folders of skills. Of two skills with one name, the earlier counts; the built-in ones come last.
#skills_path: [skills]
#builtin_skills: true
## What the submitter is granted, such as `tickets.write` or `tickets.*`.
#permissions: ["*"]
## Private hosts that a URL given as input may name.
#allowed_hosts: [files.internal]
## Decides what "today" is. By default, the machine's zone.
#timezone: Asia/Shanghai
#skills:
#  create_ticket:
#    enabled: true
#    timeout: 60
#    max_retries: 4
#    queue: default
##   Across all workers. `key` names an input, and is optional.
#    concurrency: {limit: 1, key: assignee}
#    rate_limit: {limit: 10, per: 1s}
##   The skill's own settings; `skillrail skills show NAME` lists them. A workflow's config
##   reaches all of its steps.
#    config: {url: "https://tracker.example.com/tickets"}
##   Sends a share of the runs to another skill with the same contract.
#    rollout: {to: create_ticket_v2, percent: 10}
#  pdf_forms:
##   Lets a prompt skill run the scripts in its folder.
#    allow_scripts: true

## --- Models

## Any OpenAI-compatible server. Without one, minutes are an extractive draft.
#llm:
#  base_url: http://127.0.0.1:11434/v1
#  model: qwen3:8b
#  api_key: KEY
#  context_tokens: 4096
#  timeout: 120
#planning:
#  encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
##  Files of rules, tried before config/routes.yaml.
#  routes: []

## --- Channels, alerts and schedules

## Kinds: dingtalk, feishu, wecom, slack, webhook. Runs know only a channel's name.
#channels:
#  team: {kind: dingtalk, url: "https://oapi.dingtalk.com/robot/send?access_token=TOKEN", secret: SECRET}
## Is told of each dead letter and each waiting approval.
#alerts_channel: team
#schedules:
#  weekly:
#    cron: 0 17 * * FRI
#    timezone: Asia/Shanghai
#    request: Write the weekly report for this week
#    inputs: {file: "@/data/work-logs.csv", channel: team}
#  calls:
#    each: /data/calls/*.m4a
#    skills: [meeting_minutes]

## --- The HTTP API and console

## Needed to listen on any address but loopback. It has the `permissions` above.
#api_token: TOKEN
## Further tokens, each with permissions of its own.
#api_tokens:
#  reports: {token: ANOTHER-TOKEN, permissions: [chat.send]}
## Where the console's links to Flower lead.
#flower_url: http://127.0.0.1:5555
