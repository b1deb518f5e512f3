"""The reports of a fit, a comparison, a recovery study and a power analysis."""
