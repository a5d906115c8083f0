"""The one-call Python form of each command. They take paths, arrays or data frames."""
