"""Marking by hand: pages for the markers, and taking their marks in."""
