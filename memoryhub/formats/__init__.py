"""Files and text that go out to other programs and people, or come in from them. Plain Python."""
