"""Grids of runs that resume exactly and spread over devices and processes."""
