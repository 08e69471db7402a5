"""The machine, a file per cabinet, with its operator and its faults."""
