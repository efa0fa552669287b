"""One spelling for text that looks the same. macOS saves é as two characters, and others as one."""

from unicodedata import normalize


def composed(text: str) -> str:
    """Applied wherever a name enters, so that the rest of the program compares plain strings."""
    return normalize("NFC", text)
