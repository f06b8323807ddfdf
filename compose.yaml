# BizGuard, Neo4j and Qdrant on one host. Nothing starts until the three secrets are set: see docs/operating.md.
name: bizguard

services:
  bizguard:
    build:
      context: .
      dockerfile: deploy/Dockerfile
    image: bizguard:local
    environment:
      BIZGUARD_TOKEN: ${BIZGUARD_TOKEN:?set BIZGUARD_TOKEN}
      BIZGUARD_NEO4J_URI: bolt://neo4j:7687
      BIZGUARD_NEO4J_PASSWORD: ${BIZGUARD_NEO4J_PASSWORD:?set BIZGUARD_NEO4J_PASSWORD}
      BIZGUARD_QDRANT_URL: http://qdrant:6334
      BIZGUARD_QDRANT_API_KEY: ${BIZGUARD_QDRANT_API_KEY:?set BIZGUARD_QDRANT_API_KEY}
    ports:
      - ${BIZGUARD_PUBLISH:-127.0.0.1:8080}:8080
    volumes:
      - cache:/var/lib/bizguard
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8080/readyz"]
      interval: 10s
      timeout: 6s
      retries: 6
    depends_on:
      neo4j: {condition: service_healthy}
      qdrant: {condition: service_healthy}
    restart: unless-stopped

  neo4j:
    image: neo4j:5.26-community
    environment:
      NEO4J_AUTH: neo4j/${BIZGUARD_NEO4J_PASSWORD:?set BIZGUARD_NEO4J_PASSWORD}
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 1g
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    # For Neo4j Browser, on this host only.
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    volumes:
      - neo4j:/data
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:7474"]
      interval: 10s
      timeout: 5s
      retries: 12
      start_period: 30s
    restart: unless-stopped

  qdrant:
    image: qdrant/qdrant:v1.18.0
    environment:
      QDRANT__SERVICE__API_KEY: ${BIZGUARD_QDRANT_API_KEY:?set BIZGUARD_QDRANT_API_KEY}
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes:
      - qdrant:/qdrant/storage
    # The image has no HTTP client.
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/6334"]
      interval: 10s
      timeout: 5s
      retries: 6
    restart: unless-stopped

volumes:
  cache:
  neo4j:
  qdrant:
