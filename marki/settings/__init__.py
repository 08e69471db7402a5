"""The scenario's schema: each setting's unit, range, default, meaning and status, once."""
