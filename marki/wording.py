"""Small things of English."""


def counted(count: int, noun: str) -> str:
    """Such as "1 class" or "1,200 presentations"."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"
