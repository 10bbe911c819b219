#!/usr/bin/env python
from memoryhub.__main__ import main

if __name__ == "__main__":
    main()
