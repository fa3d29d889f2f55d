"""The library's views and its catalogue, in the shape that the page draws."""
