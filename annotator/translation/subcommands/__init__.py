"""One module for each subcommand of `mt`.

Its docstring is the help, and it has `add_arguments(parser)` and `run(command, **options)`.
All are imported whenever `mt` starts, so they import heavy libraries inside `run`.
"""
