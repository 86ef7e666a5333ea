"""The crash test: kills a server again and again, and checks that nothing it acknowledged is lost."""
