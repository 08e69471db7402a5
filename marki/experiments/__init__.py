"""Things to do with a machine: train, score, compare, sweep, wire, diagnose."""
