# A small fleet on one host. docs/deploying.md says what to put in .env, beside this file.
name: tilecast

x-tilecast: &tilecast
  image: tilecast
  pull_policy: never
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tilecast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # The server that only sets the database up does not listen on TCP.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tilecast]
      interval: 2s
      retries: 60

  control:
    <<: *tilecast
    build: { context: .., dockerfile: deploy/Dockerfile }
    command: [control, --listen, "0.0.0.0:8080", --guests]
    environment:
      TILECAST_DB: postgres://tilecast@postgres/tilecast?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      TILECAST_ADMIN_TOKEN: ${TILECAST_ADMIN_TOKEN:?set it in .env}
      TILECAST_NODE_TOKEN: ${TILECAST_NODE_TOKEN:?set it in .env}
      TILECAST_TURN_SECRET: ${TILECAST_TURN_SECRET:?set it in .env}
      TILECAST_TURN_URL: turn:${PUBLIC_ADDRESS:?set it in .env}:3478?transport=udp,turn:${PUBLIC_ADDRESS}:3478?transport=tcp
    ports: ["8080:8080"]
    volumes: ["control:/data"]
    depends_on:
      postgres: { condition: service_healthy }

  node:
    <<: *tilecast
    command: [node, --server, "http://control:8080", --game-listen, "0.0.0.0:8082", --public-address, "${PUBLIC_ADDRESS}"]
    environment:
      TILECAST_NODE_TOKEN: ${TILECAST_NODE_TOKEN}
    ports: ["8082:8082/udp"]
    volumes: ["node:/data"]
    # It stops before control, which takes its games.
    depends_on: [control]
    stop_grace_period: 100s

  turn:
    <<: *tilecast
    command: [turn, --listen, "0.0.0.0:3478", --server, "http://control:8080", --public-address, "${PUBLIC_ADDRESS}"]
    environment:
      TILECAST_NODE_TOKEN: ${TILECAST_NODE_TOKEN}
      TILECAST_TURN_SECRET: ${TILECAST_TURN_SECRET}
    ports: ["3478:3478/udp", "3478:3478/tcp"]
    depends_on: [control]

volumes:
  database:
  control:
  node:
