"""The hardware beside the software learners."""
