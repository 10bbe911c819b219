"""Trains the judge. Nothing here ships, and the product never imports it."""
