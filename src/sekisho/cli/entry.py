"""What the installed hook runs: `python -I -S .../sekisho/cli/entry.py HOST`. It finds the package by its own path.

A wheel also installs it under `share`, where its path outlasts an upgrade of Python. Python compiles this file anew for
every call, so it stays short.
"""

import gc

if __name__ == "__main__":
    gc.disable()
    import os
    import sys

    status = 2  # blocks the call in every host
    try:
        root = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
        if not os.path.isfile(os.path.join(root, "sekisho", "__init__.py")):  # This is the copy under `share`.
            root = f"{os.path.dirname(root)}/lib/python3.{sys.version_info.minor}/site-packages"
        sys.path.append(root)
        from sekisho import places

        if not os.path.exists(places.__spec__.cached or ""):  # a read-only copy that nobody compiled
            os.umask(0o077)
            sys.pycache_prefix = os.path.join(places.state_folder(os.environ), "bytecode")
        from sekisho.cli.hook import serve

        status = serve(sys.argv[1])
    except BaseException as error:
        os.write(2, f"Sekisho could not start, so the call is blocked: {error!a}. Run `sekisho doctor`.\n".encode())
    finally:
        os._exit(status)
