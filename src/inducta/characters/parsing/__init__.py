"""Inference: from an image back to the programs that could have drawn it."""
