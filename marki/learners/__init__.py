"""The software path: learning rules that know arrays, not hardware."""
