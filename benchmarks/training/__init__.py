"""What the neural trainer achieves on Multi30k (docs/training.md). Every run resumes, and a finished one is reused."""
