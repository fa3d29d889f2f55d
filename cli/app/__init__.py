"""`vitae app`: the page for someone who never opens a terminal."""
