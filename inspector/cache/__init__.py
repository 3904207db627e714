"""Keeps on disk what was made of files that have not changed. It makes things faster, and changes no answer."""
