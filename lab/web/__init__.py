"""Where the lab meets oTree and the browser: pages, sockets and entry links."""
