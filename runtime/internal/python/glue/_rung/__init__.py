"""Runs inside the sandbox, between the interpreter and a bot.

A seat pays for this code, and it shapes the heap that the bot starts with. So any
change to it, even to a comment, can change the fuel of a match.
"""
