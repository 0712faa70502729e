"""Candidate pools in, top-k lists out."""
