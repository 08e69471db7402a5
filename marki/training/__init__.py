"""One machine: build, train, checkpoint and score."""
