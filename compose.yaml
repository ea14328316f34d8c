# PostgreSQL, a web process and a worker, for use behind a TLS proxy. See docs/deployment.md.
x-parcor: &parcor
  build: .
  init: true
  restart: unless-stopped
  environment:
    PARCOR_URL: ${PARCOR_URL:?set PARCOR_URL in .env}
    PARCOR_SECRET_KEY: ${PARCOR_SECRET_KEY:?set PARCOR_SECRET_KEY in .env}
    DATABASE_URL: postgres://parcor@database/parcor
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
  volumes:
    - data:/data

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: parcor
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "parcor"]
      interval: 5s
      retries: 20

  web:
    <<: *parcor
    command: ["start", "--host", "0.0.0.0", "--no-worker"]
    ports:
      - "127.0.0.1:8000:8000"
    depends_on:
      database:
        condition: service_healthy

  worker:
    <<: *parcor
    command: ["worker"]
    healthcheck:
      disable: true
    # The web process migrates the database first.
    depends_on:
      web:
        condition: service_healthy

volumes:
  data:
  database:
