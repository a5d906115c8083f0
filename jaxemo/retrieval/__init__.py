"""Indexes of images and posts, and searching them.

Opening an index and ranking it need only NumPy, so that a query from the shell is quick. The
models and encoders load when something new has to be looked at.
"""
