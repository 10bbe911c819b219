"""Reading and searching the conversations that memories came from."""
