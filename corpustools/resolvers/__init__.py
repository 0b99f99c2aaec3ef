"""Resolvers that validate a data set: trained models, and baselines that need no training."""
