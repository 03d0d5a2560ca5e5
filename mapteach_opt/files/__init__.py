"""One small reader or writer for each file format."""
