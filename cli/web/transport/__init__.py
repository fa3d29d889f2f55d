"""A request on its way to a route's handler, and the result on its way back."""
