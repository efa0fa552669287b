"""The names that stand in where the files give none."""

FOREGROUND = "foreground"
NO_CLASS = "(no class)"
