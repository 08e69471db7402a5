"""The operator's console: the machine's front panel, served to a browser."""
