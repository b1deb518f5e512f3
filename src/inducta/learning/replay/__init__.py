"""Replaying people's own designs: to follow them trial by trial, and to give each a simulated twin."""
