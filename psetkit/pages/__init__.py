"""Turning untrusted notebook content into HTML that is safe to show."""
