"""The report: static pages that open from disk. Python writes the data; assets/ draws it."""
