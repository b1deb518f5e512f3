"""Questions about people: the hierarchical model, its exact sampler, and what its draws say."""
