"""The Python client. It speaks only HTTP, and loads no Django."""
