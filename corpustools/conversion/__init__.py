"""`convert`: a corpus in another format, and what that cannot hold."""
