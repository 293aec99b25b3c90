"""What replicas share through Redis, or keep in process without it."""
