"""A scripted driver that takes real locks and writes real files, so the demo is read like any workspace."""
