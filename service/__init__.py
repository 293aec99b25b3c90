"""HTTP, the text pipeline, the scheduler, the worker pool and the cache."""
