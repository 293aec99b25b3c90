"""What /metrics reports. No label comes from a request's content."""

from prometheus_client import Counter, Gauge, Histogram

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 300)

REQUEST_SECONDS = Histogram(
    "passeur_request_seconds", "Time to answer a request.", ["route", "status"], buckets=_SECONDS
)
REQUESTS_IN_PROGRESS = Gauge("passeur_requests_in_progress", "Requests admitted and not yet answered.")
QUEUE_DEPTH = Gauge("passeur_queue_depth", "Sentences and other items that wait for a worker.")
QUEUE_WAIT = Histogram("passeur_queue_wait_seconds", "How long a batch's first item waited.", buckets=_SECONDS)
BATCH_FILL = Histogram(
    "passeur_batch_fill", "A batch's share of the token budget.", buckets=(0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 1)
)
CACHE_HITS = Counter("passeur_cache_hits", "Whole texts, and sentences of the others, found in the cache.")
CACHE_MISSES = Counter("passeur_cache_misses", "Sentences not found in the cache.")
REDIS_FAILURES = Counter("passeur_redis_failures", "Redis commands that failed or timed out.")
WORKERS = Gauge("passeur_workers", "Workers that are warm.")
WORKER_RESTARTS = Counter("passeur_worker_restarts", "Workers that died or hung, and were replaced.")
MODEL_LOADS = Counter("passeur_model_loads", "Models that a worker loaded on demand.")
