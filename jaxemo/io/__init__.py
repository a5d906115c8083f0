"""Reading and writing users' files. Nothing here computes."""
