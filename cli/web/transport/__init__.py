"""A request on its way to a route, and the reply on its way back."""
