"""Rendering the book: its pages are gathered in one folder, which Jupyter Book builds."""
