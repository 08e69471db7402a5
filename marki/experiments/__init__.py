"""Many machines or learners: comparisons, sweeps and predictions."""
