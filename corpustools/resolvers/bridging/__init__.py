"""Bridging resolution: the model of Ueda and Kurohashi (2022), and baselines."""
