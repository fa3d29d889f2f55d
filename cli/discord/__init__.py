"""The Discord bot. It needs the `discord` extra, and only the module `command` may be imported without that extra."""
