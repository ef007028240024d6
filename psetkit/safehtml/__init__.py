"""Turning what a student wrote or printed into HTML that runs nothing and loads nothing."""
