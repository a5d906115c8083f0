"""From the text of posts to counts of topic words and emotion words."""
