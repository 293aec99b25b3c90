"""The scheduler, and the processes that run its batches."""
