name: fnnlab

x-fnnlab: &fnnlab
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  environment:
    FNNLAB_REDIS_URL: redis://redis:6379
    FNNLAB_ARCHIVE_URL: ${FNNLAB_ARCHIVE_URL:-/data/archive}
    FNNLAB_DAILY_BACKUPS: ${FNNLAB_DAILY_BACKUPS:-yes}
    # Each of these is passed on from the shell or from .env, if it is set there.
    FNNLAB_ADMIN_TOKEN:
    FNNLAB_PUBLIC_URL:
    FNNLAB_ALLOWED_HOSTS:
    FNNLAB_CA_FILE:
    FNNLAB_LOG_LEVEL:
    FNNLAB_MAX_ROWS:
    FNNLAB_MAX_COLUMNS:
    FNNLAB_MAX_INPUT_VALUES:
    FNNLAB_MAX_UPLOAD_MB:
    FNNLAB_MAX_UNPACKED_MB:
    FNNLAB_MAX_PICTURES:
    FNNLAB_MAX_DRAWING_POINTS:
    FNNLAB_MAX_DRAWING_STROKES:
    FNNLAB_MAX_DRAWINGS:
    FNNLAB_MAX_SEAT_DRAWINGS:
    FNNLAB_MAX_CLASSES:
    FNNLAB_MAX_HIDDEN_LAYERS:
    FNNLAB_MAX_UNITS:
    FNNLAB_MAX_EPOCHS:
    FNNLAB_MAX_RESOLUTION:
    FNNLAB_MAX_RUN_SECONDS:
    FNNLAB_MAX_RUN_MB:
    FNNLAB_MAX_STEP_SECONDS:
    FNNLAB_MAX_STEP_MB:
    FNNLAB_MAX_STUDY_RUNS:
    FNNLAB_MAX_CLASS_SEATS:
    FNNLAB_MAX_SEAT_UNFINISHED:
    FNNLAB_MAX_SEAT_MB:
    FNNLAB_MAX_STORE_MB:
    FNNLAB_MAX_MEMORY_MB:
    FNNLAB_MAX_BODY_MB:
    FNNLAB_MAX_WAITING:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_ENDPOINT_URL:
    AWS_REGION:
  depends_on:
    redis:
      condition: service_healthy

services:
  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # Redis would take the host's memory for its own. It gets half of its container's, if limited.
    command:
      - sh
      - -c
      - |
        limit=$$(grep -x '[0-9]*' /sys/fs/cgroup/memory.max 2>/dev/null)
        exec docker-entrypoint.sh redis-server --appendonly yes --appendfsync always --save '' \
          --maxmemory $$(($${limit:-0} / 2)) --maxmemory-policy noeviction \
          --slowlog-log-slower-than -1 --auto-aof-rewrite-percentage 0 --hash-max-ziplist-value 4096
    volumes: [store:/data]
    networks: [inside]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      start_period: 2m

  api:
    <<: *fnnlab
    command: [fnnlab, api]
    # Without FNNLAB_ADMIN_TOKEN, one is made: docker compose exec api cat admin-token
    volumes: [api:/data]
    networks: [inside, outside]
    ports: ["${FNNLAB_PUBLISH:-127.0.0.1:8642}:8642"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8642/healthz')"]
      interval: 10s
      start_period: 20s

  worker:
    <<: *fnnlab
    command: [fnnlab, worker, --pulse-file, /tmp/pulse]
    volumes: ["api:/data:ro"]  # for tables that have moved to the archive
    networks: [inside]  # add `outside` for an archive in S3
    deploy:
      replicas: ${FNNLAB_WORKERS:-2}
    healthcheck:
      # The worker touches this file each time that it reaches Redis.
      test: [CMD-SHELL, "find /tmp/pulse -newermt '-15 seconds' | grep -q ."]
      interval: 10s
      start_period: 20s

networks:
  inside:
    internal: true
  outside:

volumes:
  store:
  api:
