"""The JSON documents that the commands print, for any caller. All values are plain Python."""
