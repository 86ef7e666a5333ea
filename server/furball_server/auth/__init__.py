"""Who a client is: access tokens, names, and the hashing of tokens and passwords."""
