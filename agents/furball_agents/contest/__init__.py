"""A hosted contest, without its web site."""
