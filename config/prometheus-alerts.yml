# Every server reports the same figures, so `max` counts them once however many are scraped.

groups:
  - name: skillrail
    rules:
      - alert: SkillrailDown
        expr: max(up{job="skillrail"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No metrics can be read. The server or Redis is down, or the token is wrong.
          action: skillrail doctor

      - alert: SkillrailReplicaLost
        # Silent for a Redis that has had none for a day.
        expr: max(skillrail_redis_replicas) == 0 and max(max_over_time(skillrail_redis_replicas[1d])) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Redis has no replica. Work goes on, but nothing can take over.
          action: skillrail doctor

      - alert: SkillrailNoWorkers
        expr: max(skillrail_workers_live) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker is running.
          action: skillrail worker

      - alert: SkillrailQueueUnserved
        expr: max by (queue) (skillrail_queue_depth > 0 and skillrail_queue_workers == 0)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Steps wait in the queue {{ $labels.queue }}, which no worker takes.
          action: skillrail worker -Q {{ $labels.queue }}

      - alert: SkillrailStepsBlocked
        expr: max by (queue) (skillrail_queue_blocked) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Steps in the queue {{ $labels.queue }} need a skill or version that no worker has.
          action: skillrail runs --state queued

      - alert: SkillrailQueueSlow
        # A night's batch of recordings is expected to wait for hours.
        expr: >-
          max by (queue) (
            skillrail_queue_oldest_age_seconds{queue!="speech"} > 15 * 60
            or skillrail_queue_oldest_age_seconds > 6 * 3600
          )
        labels: {severity: warning}
        annotations:
          summary: A step has waited {{ $value | humanizeDuration }} in the queue {{ $labels.queue }}.
          action: skillrail worker -Q {{ $labels.queue }}

      - alert: SkillrailStepsOversleeping
        expr: max(skillrail_timers_overdue_seconds) > 5 * 60
        labels: {severity: warning}
        annotations:
          summary: A sleeping step should have woken {{ $value | humanizeDuration }} ago.
          action: skillrail doctor

      - alert: SkillrailStepsHeld
        expr: max by (skill, reason) (skillrail_held_oldest_age_seconds{reason!="paused"}) > 3600
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.reason }} of {{ $labels.skill }} has held a step for {{ $value | humanizeDuration }}.
          action: skillrail runs --state sleeping --skill {{ $labels.skill }}

      - alert: SkillrailSkillPaused
        expr: max by (skill) (skillrail_skill_paused) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.skill }} has been paused for an hour."
          action: skillrail resume {{ $labels.skill }}

      - alert: SkillrailDeadLetters
        expr: max(skillrail_dead_letters) > 0
        labels: {severity: warning}
        annotations:
          summary: "Dead letters that wait for a person: {{ $value }}."
          action: skillrail dlq list

      - alert: SkillrailSkillFailing
        expr: >-
          max by (skill) (increase(skill_request_total{status="failed"}[30m]))
            / max by (skill) (increase(skill_request_duration_seconds_count[30m])) > 0.25
          and max by (skill) (increase(skill_request_total{status="failed"}[30m])) >= 3
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.skill }} fails {{ $value | humanizePercentage }} of its attempts."
          action: skillrail runs --skill {{ $labels.skill }}
