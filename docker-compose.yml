# Skillrail on one machine; docs/deployment.md explains it. Needs Compose 2.24 or newer.
#   cp .env.example .env    # then fill in the passwords
#   docker compose up --detach --scale worker=2
#   docker compose --profile monitoring up --detach
#   docker compose --profile failover up --detach    # with REDIS_SENTINELS set in .env

name: skillrail

x-skillrail: &skillrail
  build: .
  init: true
  restart: unless-stopped
  env_file: [{path: .env, required: false}]
  environment: &environment
    # A skill can read its worker's environment, so the services' passwords are blanked.
    REDIS_PASSWORD: ""
    SKILLRAIL_API_TOKEN: ""
    FLOWER_BASIC_AUTH: ""
    GRAFANA_PASSWORD: ""
    SKILLRAIL_REDIS_URL: redis${REDIS_SENTINELS:++sentinel}://:${REDIS_PASSWORD:?set it in .env}@${REDIS_SENTINELS:-redis:6379}${REDIS_SENTINELS:+/skillrail}/0
    SKILLRAIL_KEY_PREFIX: ${SKILLRAIL_KEY_PREFIX:-}
  # For a model server on this machine.
  extra_hosts: ["host.docker.internal:host-gateway"]
  volumes:
    - data:/data
    - models:/models
    # Docker would make a missing folder as root.
    - {type: bind, source: ./site, target: /site, read_only: true, bind: {create_host_path: false}}
  depends_on:
    redis: {condition: service_healthy}

x-health: &health
  interval: 30s
  timeout: 20s
  retries: 3
  start_period: 60s

x-worker: &worker
  <<: *skillrail
  # A worker that is told to stop finishes its running steps first.
  stop_grace_period: 10m
  healthcheck:
    <<: *health
    # Healthy while Redis lists it as live. A worker's id is PID@HOST.
    test: ["CMD-SHELL", "skillrail workers | grep -qF \"@$$HOSTNAME \""]

x-redis: &redis
  # The last series under the BSD licence.
  image: redis:7.2-alpine
  restart: unless-stopped
  environment:
    REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
  healthcheck:
    <<: *health
    interval: 5s
    test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]

x-sentinel: &sentinel
  <<: *redis
  profiles: [failover]
  depends_on:
    redis: {condition: service_healthy}
  command: [sh, /etc/skillrail/sentinel.sh]
  healthcheck:
    <<: *health
    test: ["CMD-SHELL", "redis-cli -p 26379 ping | grep -q PONG"]

services:
  redis:
    <<: *redis
    command: [sh, /etc/skillrail/redis.sh, redis]
    volumes: ["./config:/etc/skillrail:ro", "redis:/data"]

  replica:
    <<: *redis
    profiles: [failover]
    command: [sh, /etc/skillrail/redis.sh, replica, redis]
    volumes: ["./config:/etc/skillrail:ro", "replica:/data"]

  sentinel-1:
    <<: *sentinel
    volumes: ["./config:/etc/skillrail:ro", "sentinel-1:/data"]

  sentinel-2:
    <<: *sentinel
    volumes: ["./config:/etc/skillrail:ro", "sentinel-2:/data"]

  sentinel-3:
    <<: *sentinel
    volumes: ["./config:/etc/skillrail:ro", "sentinel-3:/data"]

  worker:
    <<: *worker
    command: [worker, --queues, "${WORKER_QUEUES:-default,planning}"]

  speech:
    <<: *worker
    command: [worker, --queues, speech, --concurrency, "${SPEECH_CONCURRENCY:-1}"]

  web:
    <<: *skillrail
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      SKILLRAIL_API_TOKEN: ${SKILLRAIL_API_TOKEN:?set it in .env}
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/healthz').raise_for_status()"]

  flower:
    <<: *skillrail
    command: [flower, --host, 0.0.0.0, --port, "5555"]
    env_file: []
    environment:
      <<: *environment
      FLOWER_BASIC_AUTH: ${FLOWER_BASIC_AUTH:?set it in .env, as USER:PASSWORD}
    ports: ["127.0.0.1:5555:5555"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:5555/healthcheck').raise_for_status()"]

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    configs: [{source: prometheus, target: /etc/prometheus/prometheus.yml}]
    volumes:
      - ./config/prometheus-alerts.yml:/etc/prometheus/prometheus-alerts.yml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:9090/-/healthy"]

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/skillrail.json
    volumes:
      - ./config/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./config/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]
    depends_on:
      prometheus: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:3000/api/health"]

configs:
  # Here, and not config/prometheus.yml, since it needs the token.
  prometheus:
    content: |
      global: {scrape_interval: 15s, evaluation_interval: 15s}
      rule_files: [prometheus-alerts.yml]
      scrape_configs:
        - job_name: skillrail
          static_configs: [{targets: ["web:8000"]}]
          authorization: {credentials: "${SKILLRAIL_API_TOKEN:?set it in .env}"}

volumes:
  redis:
  replica:
  sentinel-1:
  sentinel-2:
  sentinel-3:
  data:
  models:
  prometheus:
  grafana:
