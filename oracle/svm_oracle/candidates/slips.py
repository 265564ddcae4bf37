"""Telling an error that was meant from a slip. Replay scripts hold a copy of the function."""


def is_slip(error: BaseException) -> bool:
    """Whether the code tripped, as over a wrong name, type or index, where it might have refused."""
    import dis

    if isinstance(
        error, NameError | AttributeError | ImportError | SyntaxError | MemoryError | RecursionError
    ):
        return True
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None:
        return False
    code, library = last.tb_frame.f_code, last.tb_frame.f_globals.get("__name__", "").partition(".")[0]
    if library in {"numpy", "scipy", "pandas", "torch", "jax", "numba", "tensorflow"}:
        return True  # these know nothing of SVMs, so they cannot mean to refuse one
    is_stated = code.co_filename.endswith(".pyx") or any(
        each.offset == last.tb_lasti and each.opname == "RAISE_VARARGS" for each in dis.get_instructions(code)
    )
    accidents = (
        TypeError,
        ValueError,
        LookupError,
        ArithmeticError,
        OSError,
        NotImplementedError,
        StopIteration,
    )
    return isinstance(error, accidents) and not is_stated
