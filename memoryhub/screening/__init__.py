"""Finds what must not be stored, or not go live unread: secrets, and instructions to do something risky.

Everything here is a pattern that runs in time proportional to the text. None of it uses entropy or the network.
"""
