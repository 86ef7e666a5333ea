"""Load for the server's benchmarks: clients in this process drive a real server over loopback."""
