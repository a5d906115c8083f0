"""`jaxemo demo`: generated paintings, simulated viewers and posts, and a tour of the commands."""
