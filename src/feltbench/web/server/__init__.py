"""These modules start the server, route its requests and decide who may make them."""
