# docker compose up --build [--scale passeur=N]. Only nginx is published, on loopback. See docs/deployment.md.
name: passeur

services:
  passeur:
    build: .
    image: passeur:cpu
    environment:
      PASSEUR_REDIS_URL: redis://redis:6379
      PASSEUR_API_KEYS: ${PASSEUR_API_KEYS:-}
      PASSEUR_REQUESTS_PER_MINUTE: ${PASSEUR_REQUESTS_PER_MINUTE:-}
      PASSEUR_WORKERS: ${PASSEUR_WORKERS:-}
      PASSEUR_ALLOWED_HOSTS: ${PASSEUR_ALLOWED_HOSTS:-localhost}
      # Both are safe while nginx is the only way in, and listens on loopback.
      PASSEUR_ALLOW_ANONYMOUS: "true"
      PASSEUR_TRUSTED_PROXIES: "*"
    volumes:
      - ${MODELS:-models}:/models:ro
    depends_on: [redis]
    stop_grace_period: 125s  # unready_seconds + drain_seconds
    restart: unless-stopped

  nginx:
    image: nginx:1.28-alpine
    ports:
      - 127.0.0.1:${PORT:-8000}:8080
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro
    depends_on:
      passeur:
        condition: service_healthy
    stop_grace_period: 125s
    restart: unless-stopped

  redis:
    image: redis:7-alpine
    command: [redis-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]
    restart: unless-stopped

volumes:
  models:
