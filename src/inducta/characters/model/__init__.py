"""The generative model: primitives make strokes, strokes a type, a type tokens, and a token an image."""
