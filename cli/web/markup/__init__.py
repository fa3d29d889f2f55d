"""The library's answers and its catalogue, as the JSON that the page draws."""
