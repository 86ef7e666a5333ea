"""`furball compile`: fill the cache of machine code."""


def compile_ahead() -> None:
    """Compile the rules and the pilots now, so that no later command waits for it."""
    from furball.jit.cache import cache_folder
    from furball_agents.precompile import compile_all

    if compile_all():
        print(f"Compiled into {cache_folder()}")
    else:
        print("Everything is compiled already.")
