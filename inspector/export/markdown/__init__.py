"""Writes post-mortems and transcripts as Markdown."""
