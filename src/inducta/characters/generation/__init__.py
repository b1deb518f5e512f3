"""New examples of a character, new characters, and tests of how human they look."""
