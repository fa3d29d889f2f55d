"""The front ends: the terminal, the web page, the app and the Discord bot. They hold none of the game's rules."""
