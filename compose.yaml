# Untested: this file has not been run. See docs/operating.md.
# Put DB_PASSWORD and WORKER_PASSWORD, of letters and digits, in .env.
services:
  db:
    image: postgres:17
    environment:
      POSTGRES_USER: rung
      POSTGRES_PASSWORD: ${DB_PASSWORD:?}
    configs:
      - { source: worker-role, target: /docker-entrypoint-initdb.d/worker-role.sql }
    volumes: [db:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, rung]
      interval: 2s
      retries: 30
    restart: unless-stopped

  serve:
    build: .
    environment:
      DATABASE_URL: postgres://rung:${DB_PASSWORD}@db/rung
    ports: ["127.0.0.1:8080:8080"]
    volumes: [data:/data]
    depends_on:
      db: { condition: service_healthy }
    stop_grace_period: 30s
    restart: unless-stopped

  worker:
    build: .
    command: [worker]
    environment:
      DATABASE_URL: postgres://rung_worker:${WORKER_PASSWORD:?}@db/rung
    depends_on: [serve]
    stop_grace_period: 2m
    restart: unless-stopped

configs:
  worker-role:
    content: CREATE ROLE rung_worker LOGIN PASSWORD '${WORKER_PASSWORD}';

volumes:
  db:
  data:
