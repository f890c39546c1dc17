"""The child process that serves a Python backend over the JSON-lines protocol.

It is started by its path, so that `multiprocessing` runs it again, as `__mp_main__`, in each process that the backend
starts. Those processes need the submitted module and nothing else, which is why the imports are inside the functions.
"""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path

SCRIPT_VARIABLE = "RINGJUMP_SUBMISSION"  # The `ScriptConfig` as JSON, for the processes that the backend starts.


def serve_requests() -> None:
    """Execute one `LoadRequest` from standard input, and then each `CallRequest`."""
    from ringjump_lit.spec.backends.activity import ActivityReporter
    from ringjump_lit.spec.backends.discovery import inspect_signature
    from ringjump_lit.spec.backends.errors import format_exception
    from ringjump_lit.spec.backends.invocation import execute_request
    from ringjump_lit.spec.backends.loading import load_functions
    from ringjump_lit.spec.backends.protocol import LoadReply, LoadRequest, encode_worker_message
    from ringjump_lit.spec.backends.script import ScriptRunner

    # The protocol uses private descriptors, so that output from compiled code cannot corrupt it.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    os.environ["MPLBACKEND"] = "Agg"  # So that plt.show() does not wait for a window to close.

    def send_message(message: Mapping[str, object]) -> None:
        replies.write(encode_worker_message(message))
        replies.flush()

    load_request: LoadRequest = json.loads(requests.readline())
    os.environ[SCRIPT_VARIABLE] = json.dumps(script := load_request.get("script"))
    if script:
        os.environ["TMPDIR"] = script["temporary_directory"]  # A killed process does not remove its own files.
        os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # Under load, a spinning thread would be charged.
    reporter = ActivityReporter(lambda activity: send_message({"activity": activity}))
    reporter.track_imports()
    runner = ScriptRunner(script["skips"] if script else None, reporter.track_statement)
    try:
        functions = load_functions(load_request, runner)
        if warm_up := load_request.get("warm_up"):
            execute_request(functions[warm_up["function"]], warm_up)
    except BaseException as error:
        send_message({"load_error": str(error) if type(error) is LookupError else format_exception(error)})
        return
    signatures = {name: inspect_signature(function) for name, function in functions.items()}
    skipped, missing_module = runner.skipped_statements, runner.missing_module
    send_message(LoadReply(signatures=signatures, skipped_statements=skipped, missing_module=missing_module))
    for request in map(json.loads, requests):
        send_message(execute_request(functions[request["function"]], request))


def reimport_submission() -> None:
    """In a process that `multiprocessing` started, import the submitted file so that its functions unpickle."""
    from ringjump_lit.spec.backends.importing import import_submission
    from ringjump_lit.spec.backends.script import ScriptRunner

    if script := json.loads(os.environ.get(SCRIPT_VARIABLE, "null")):
        import_submission(Path(script["path"]), Path(script["root"]), ScriptRunner(script["skips"], writes_files=False))


if __name__ == "__main__":
    sys.argv = sys.argv[:1]
    serve_requests()
elif __name__ == "__mp_main__":
    reimport_submission()
