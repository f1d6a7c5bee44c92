# For `promtool test rules`. Each alert fires when it should, and not before.
rule_files: [../../config/prometheus-alerts.yml]
evaluation_interval: 1m

tests:
  - name: one server of two is enough
    interval: 1m
    input_series:
      - {series: 'up{job="skillrail", instance="a"}', values: 0x20}
      - {series: 'up{job="skillrail", instance="b"}', values: 1x9 0x10}
    alert_rule_test:
      - {alertname: SkillrailDown, eval_time: 11m}
      - alertname: SkillrailDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No metrics can be read. The server or Redis is down, or the token is wrong.
              action: skillrail doctor

  - name: a restart of the workers is no outage
    interval: 1m
    input_series:
      - {series: skillrail_workers_live, values: 1 0 0 1 0x5}
    alert_rule_test:
      - {alertname: SkillrailNoWorkers, eval_time: 2m}
      - alertname: SkillrailNoWorkers
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No worker is running., action: skillrail worker}

  - name: only a queue with steps needs a worker
    interval: 1m
    input_series:
      - {series: 'skillrail_queue_depth{queue="gpu"}', values: 2x9}
      - {series: 'skillrail_queue_workers{queue="gpu"}', values: 0x9}
      - {series: 'skillrail_queue_depth{queue="idle"}', values: 0x9}
      - {series: 'skillrail_queue_workers{queue="idle"}', values: 0x9}
      - {series: 'skillrail_queue_depth{queue="busy"}', values: 9x9}
      - {series: 'skillrail_queue_workers{queue="busy"}', values: 1x9}
      - {series: 'skillrail_queue_blocked{queue="busy"}', values: 1x9}
      - {series: 'skillrail_queue_blocked{queue="gpu"}', values: 0x9}
    alert_rule_test:
      - {alertname: SkillrailQueueUnserved, eval_time: 4m}
      - alertname: SkillrailQueueUnserved
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, queue: gpu}
            exp_annotations:
              summary: Steps wait in the queue gpu, which no worker takes.
              action: skillrail worker -Q gpu
      - alertname: SkillrailStepsBlocked
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, queue: busy}
            exp_annotations:
              summary: Steps in the queue busy need a skill or version that no worker has.
              action: skillrail runs --state queued

  - name: speech may wait longer
    interval: 1m
    input_series:
      - {series: 'skillrail_queue_oldest_age_seconds{queue="default"}', values: 600 1200 0}
      - {series: 'skillrail_queue_oldest_age_seconds{queue="speech"}', values: 7200 7200 25200}
    alert_rule_test:
      - {alertname: SkillrailQueueSlow, eval_time: 0m}
      - alertname: SkillrailQueueSlow
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, queue: default}
            exp_annotations:
              summary: A step has waited 20m 0s in the queue default.
              action: skillrail worker -Q default
      - alertname: SkillrailQueueSlow
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, queue: speech}
            exp_annotations:
              summary: A step has waited 7h 0m 0s in the queue speech.
              action: skillrail worker -Q speech

  - name: two servers do not double the dead letters
    interval: 1m
    input_series:
      - {series: 'skillrail_dead_letters{instance="a"}', values: 0 3}
      - {series: 'skillrail_dead_letters{instance="b"}', values: 0 3}
    alert_rule_test:
      - {alertname: SkillrailDeadLetters, eval_time: 0m}
      - alertname: SkillrailDeadLetters
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Dead letters that wait for a person: 3."
              action: skillrail dlq list

  - name: failures must be both many and a large share
    interval: 1m
    input_series:
      - {series: 'skill_request_total{skill="bad", status="failed"}', values: 0+1x40}
      - {series: 'skill_request_duration_seconds_count{skill="bad"}', values: 0+2x40}
      - {series: 'skill_request_total{skill="busy", status="failed"}', values: 0+1x40}
      - {series: 'skill_request_duration_seconds_count{skill="busy"}', values: 0+9x40}
      - {series: 'skill_request_total{skill="rare", status="failed"}', values: 0x20 1x20}
      - {series: 'skill_request_duration_seconds_count{skill="rare"}', values: 0x20 1x20}
    alert_rule_test:
      - alertname: SkillrailSkillFailing
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, skill: bad}
            exp_annotations:
              summary: bad fails 50% of its attempts.
              action: skillrail runs --skill bad

  - name: a limit may hold steps and a skill may be paused, but not for an hour
    interval: 10m
    input_series:
      - {series: 'skillrail_held_oldest_age_seconds{skill="bill", reason="concurrency"}', values: 0+600x9}
      - {series: 'skillrail_held_oldest_age_seconds{skill="mail", reason="paused"}', values: 0+600x9}
    alert_rule_test:
      - {alertname: SkillrailStepsHeld, eval_time: 60m}
      - alertname: SkillrailStepsHeld
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning, skill: bill, reason: concurrency}
            exp_annotations:
              summary: The concurrency of bill has held a step for 1h 10m 0s.
              action: skillrail runs --state sleeping --skill bill

  - name: a forgotten pause, and timers that nobody fires
    interval: 1m
    input_series:
      - {series: 'skillrail_skill_paused{skill="mail"}', values: 1x70}
      - {series: skillrail_timers_overdue_seconds, values: 0+60x70}
    alert_rule_test:
      - {alertname: SkillrailSkillPaused, eval_time: 59m}
      - alertname: SkillrailSkillPaused
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, skill: mail}
            exp_annotations: {summary: mail has been paused for an hour., action: skillrail resume mail}
      - {alertname: SkillrailStepsOversleeping, eval_time: 5m}
      - alertname: SkillrailStepsOversleeping
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A sleeping step should have woken 6m 0s ago.
              action: skillrail doctor

  - name: only a Redis that had a replica misses one
    interval: 1m
    input_series:
      - {series: skillrail_redis_replicas, values: 0x4 1 0x5}
    alert_rule_test:
      - {alertname: SkillrailReplicaLost, eval_time: 4m}
      - alertname: SkillrailReplicaLost
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Redis has no replica. Work goes on, but nothing can take over.
              action: skillrail doctor
