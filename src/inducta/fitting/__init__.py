"""Parameters, fitting, comparison and recovery, written once for any model."""
