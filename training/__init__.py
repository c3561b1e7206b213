"""Trains and calibrates the embedded judge. See README.md."""
