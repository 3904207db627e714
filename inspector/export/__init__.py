"""Writes what is handed on: Markdown, a page, traces and reports for CI."""
