# A team's installation on one machine. See docs/running.md.
name: memoryhub

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging:
    driver: local

x-memoryhub: &memoryhub
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  cap_drop: [ALL]
  stop_grace_period: 30s
  env_file: .env
  environment:
    MEMORYHUB_URL: ${MEMORYHUB_URL:?Set it in deploy/.env}
    MEMORYHUB_DATABASE_URL: postgres://memoryhub@postgres:5432/memoryhub
    MEMORYHUB_REDIS_URL: redis://redis:6379/0
    # Apart from the URL, where it would have to be percent-encoded.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
  volumes:
    # The secret key, the ledger of erasures, uploads, locks and heartbeats.
    - data:/data
    - backups:/data/backups
    # Safe to delete: the worker fetches them again.
    - models:/cache

services:
  web:
    <<: *memoryhub
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    # It speaks plain HTTP, so only this machine's proxy may reach it.
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 15s
      timeout: 10s
      # An upgrade backs up and migrates before it listens.
      start_period: 10m
    depends_on:
      postgres: {condition: service_healthy}

  # worker and beat have no health check, so watch the metrics. For a second worker: --scale worker=2
  worker:
    <<: *memoryhub
    command: [worker]
    depends_on: &after-web
      # So that one container alone sets the new volumes up.
      web: {condition: service_started}
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}

  beat:
    <<: *memoryhub
    command: [beat]
    depends_on: *after-web

  postgres:
    <<: *service
    # Nothing uses its extension, but a database from 0.1.0 cannot drop its vector tables without it.
    image: pgvector/pgvector:pg17
    shm_size: 256mb
    stop_grace_period: 60s
    environment:
      POSTGRES_USER: memoryhub
      POSTGRES_DB: memoryhub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while the image sets a new database up, a passing server answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, memoryhub]
      interval: 5s
      start_period: 2m

  redis:
    <<: *service
    image: redis:7-alpine
    # It only wakes the workers, so nothing in it is saved.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, -e, -h, 127.0.0.1, -p, "6379", ping]
      interval: 5s

volumes:
  backups:
  data:
  models:
  postgres:
