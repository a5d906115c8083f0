"""Comparing methods: splits, scores, paired tests and tables."""
