"""From a photograph to ink: opening it, the paper, its ruling, the marks on it, and the canvas."""
