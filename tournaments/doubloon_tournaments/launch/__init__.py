"""Internal. Turns a bot, as a user names it, into a running process.

`entries` and `source` find the bot's files, and `layout` and `manifest` work out how to run them. `frozen`
copies the bot into the bot store, installs its requirements and builds it. The result is a `Program`, which
starts the bot either as an ordinary child process or in the `sandbox`.
"""
