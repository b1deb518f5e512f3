"""A local page on which to draw a character and see what the model makes of it."""
