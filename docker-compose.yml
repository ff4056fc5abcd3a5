name: fnnlab

x-fnnlab: &fnnlab
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  environment:
    FNNLAB_REDIS_URL: redis://redis:6379
    FNNLAB_ADMIN_TOKEN: ${FNNLAB_ADMIN_TOKEN:-}
    FNNLAB_PUBLIC_URL: ${FNNLAB_PUBLIC_URL:-}
    FNNLAB_ALLOWED_HOSTS: ${FNNLAB_ALLOWED_HOSTS:-}
  depends_on:
    redis:
      condition: service_healthy

services:
  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command:
      [redis-server, --appendonly, "yes", --appendfsync, always, --save, "",
       --maxmemory-policy, noeviction, --slowlog-log-slower-than, "-1"]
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
    networks: [inside]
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
