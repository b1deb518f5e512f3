"""Learning to learn: the library, from people's pen movements."""
