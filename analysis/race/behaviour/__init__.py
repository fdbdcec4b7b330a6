"""How people might play the race. Simulated subjects and the likelihood share these definitions."""
