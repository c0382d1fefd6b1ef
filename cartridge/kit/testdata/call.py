"""Calls a component through wasmtime's own component API: call.py COMPONENT FUNCTION INPUT."""

import sys

from wasmtime import Engine, Store
from wasmtime.component import Component, Linker


def main(path: str, function: str, text: str) -> None:
    engine = Engine()
    store = Store(engine)
    instance = Linker(engine).instantiate(store, Component.from_file(engine, path))
    interface = instance.get_export_index(store, "orion:plugin/functions@1.0.0")
    index = instance.get_export_index(store, "invoke", interface)
    invoke = instance.get_func(store, index) if index else None
    if invoke is None:
        sys.exit("the component exports no invoke")
    answer = invoke(store, function, text)
    invoke.post_return(store)
    answer = getattr(answer, "payload", answer)
    print(getattr(answer, "code", answer), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
