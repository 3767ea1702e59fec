"""Serves mypy's daemon over LSP's framing, so that Sextant starts, bounds and ends it like any language server.

`dmypy` itself detaches from its parent, takes no unsaved text, and misses an edit that keeps a file's size within one
second. This runs the same daemon class in the foreground, on a view of the disk that has none of those faults.

Arguments: the cache folder, "plugins" or "no-plugins", then mypy's own. Needs mypy 1.0 or later.
"""

import contextlib
import io
import json
import os
import re
import stat
import sys
import time
import traceback
import zlib

from mypy import build, dmypy_server, main
from mypy.errors import CompileError
from mypy.find_sources import InvalidSourceList, create_source_list
from mypy.fscache import FileSystemCache
from mypy.modulefinder import matches_exclude
from mypy.util import hash_digest, module_prefix

# Plugins import the project's modules, which must leave nothing in the project.
sys.dont_write_bytecode = True

# A file written this recently can be written again without a change to its times.
COARSEST_TICK_NS = 2 * 10**9
MESSAGE_FILE = re.compile(r"(.+?)(?::\d+)*: (?:error|note): ")
LOGGED_STEP = re.compile(r"fine-grained: +(?:--- update single '(.+)' ---|process: (\S+))")
FOUND_TWICE = ": error: Source file found twice"


class Failure(Exception):
    """mypy cannot check the project. The message is for the user."""


class Files(FileSystemCache):
    """The disk under unsaved texts. A source's modification time is a checksum of its content."""

    def __init__(self):
        super().__init__()
        self.unsaved = {}
        self.folders = {}
        self.checksums = {}

    def show(self, overlay):
        self.flush()
        self.unsaved = {path: None if text is None else text.encode("utf-8", "replace") for path, text in overlay}
        self.folders = {}
        for path in [path for path, content in self.unsaved.items() if content is not None]:
            while os.path.dirname(path) != path:
                path, name = os.path.split(path)
                self.folders.setdefault(path, set()).add(name)

    def unsaved_path(self, path):
        whole = self.unsaved and os.path.abspath(path)
        return whole if whole and whole in self.unsaved else None

    def stat_or_none(self, path):
        unsaved = self.unsaved_path(path)
        if unsaved:
            content = self.unsaved[unsaved]
            return None if content is None else stats_of(stat.S_IFREG, hash(unsaved), len(content), zlib.crc32(content))
        try:
            real = super().stat(path) if hasattr(FileSystemCache, "stat") else super().stat_or_none(path)
        except OSError:
            real = None
        if real is None:
            return stats_of(stat.S_IFDIR, hash(path), 0, 0) if os.path.abspath(path) in self.folders else None
        if not stat.S_ISREG(real.st_mode):
            return real
        return stats_of(stat.S_IFREG, real.st_ino, real.st_size, self.checksum(path, real))

    def stat(self, path):
        """What mypy called before 1.12."""
        found = self.stat_or_none(path)
        if found is None:
            raise FileNotFoundError(2, "No such file or directory", path)
        return found

    def checksum(self, path, real):
        signature = (real.st_ino, real.st_size, real.st_ctime_ns, real.st_mtime_ns)
        known = self.checksums.get(path)
        if known and known[0] == signature:
            return known[1]
        try:
            with open(path, "rb") as file:
                checksum = zlib.crc32(file.read())
        except OSError:
            return 0
        if time.time_ns() - max(real.st_ctime_ns, real.st_mtime_ns) > COARSEST_TICK_NS:
            self.checksums[path] = (signature, checksum)
        return checksum

    def exists(self, path, real_only=False):
        # The native parser of mypy 2 reads a file from the disk itself, unless it is not real.
        if real_only and self.unsaved_path(path):
            return False
        return self.stat_or_none(path) is not None

    def read(self, path):
        unsaved = self.unsaved_path(path)
        if not unsaved:
            return super().read(path)
        self.stat(path)
        return self.unsaved[unsaved]

    def hash_digest(self, path):
        return hash_digest(self.read(path)) if self.unsaved_path(path) else super().hash_digest(path)

    def listdir(self, path):
        if not self.unsaved:
            return super().listdir(path)
        folder = os.path.abspath(path)
        added = self.folders.get(folder, set())
        names = added.union(super().listdir(path) if not added or os.path.isdir(path) else [])
        return sorted(name for name in names if self.unsaved.get(os.path.join(folder, name), b"") is not None)


def stats_of(kind, inode, size, modified):
    return os.stat_result((kind | 0o644, inode, 0, 1, 0, 0, size, modified, modified, modified))


class Daemon:
    """mypy's daemon, kept to the verdict of `mypy` itself.

    After a change, mypy 2.5 checks single functions again. That loses the errors about `type: ignore` comments, and
    can invent others, as on a property with a setter. So a module's messages are taken only from a check of all of it.
    """

    def __init__(self, options, status_file, files):
        self.server = dmypy_server.Server(options, status_file)
        self.server.fscache = files
        self.by_file = {}
        self.touched = set()

    def check(self, sources):
        """The messages, the module graph, and whether an error stopped the check."""
        log = io.StringIO()
        is_first = not self.server.fine_grained_manager
        if not is_first:
            # Only its log names all that an update went through.
            self.server.options.verbosity = 1
            self.server.fine_grained_manager.manager.stderr = log
        reply = self.server.check(sources, False, False, 0)
        messages = (reply["out"] + reply["err"]).splitlines()
        manager = self.server.fine_grained_manager
        steps = LOGGED_STEP.findall(log.getvalue())
        self.touched.update(target or module for module, target in steps)
        if not manager or manager.blocking_error:
            return messages, manager.graph if manager else {}, True
        if is_first:
            self.by_file = by_file(messages)
        elif self.touched:
            self.settle(manager, by_file(messages), [module for module, _ in steps if module][-1:])
        return [line for lines in self.by_file.values() for line in lines], manager.graph, False

    def settle(self, manager, found, checked_last):
        """Checks whole each module whose messages may have changed. The one that was checked last is still whole."""
        touched = {module_prefix(manager.graph, target) for target in self.touched}
        with_errors = manager.previous_targets_with_errors
        earlier, self.by_file, self.touched = self.by_file, {}, set()
        for module in imported_first(manager.graph):
            state = manager.graph[module]
            if not state.path or state.ignore_all:
                continue
            path = os.path.abspath(state.path)
            now, before = found.get(path, []), earlier.get(path, [])
            if module not in touched and without_ignores(now) == without_ignores(before):
                now = before
            elif module not in checked_last and (now or before or not state.tree or state.tree.ignored_lines):
                manager.previous_targets_with_errors = set()
                now = by_file(manager.update([(module, state.path)], [])).get(path, [])
                with_errors = with_errors | manager.previous_targets_with_errors
            if now:
                self.by_file[path] = now
        manager.previous_targets_with_errors = with_errors
        self.server.flush_caches()


def imported_first(graph):
    """The modules, each after those that it imports unless they form a cycle."""
    ordered, seen, stack = [], set(), [(module, False) for module in graph]
    while stack:
        module, is_done = stack.pop()
        if is_done:
            ordered.append(module)
        elif module in graph and module not in seen:
            seen.add(module)
            stack.append((module, True))
            stack.extend((imported, False) for imported in graph[module].dependencies)
    return ordered


def by_file(messages):
    files = {}
    for line in messages:
        place = MESSAGE_FILE.match(line)
        files.setdefault(place and os.path.abspath(place[1]), []).append(line)
    return files


def without_ignores(messages):
    return sorted(line for line in messages if "type: ignore" not in line)


class Project:
    def __init__(self, cache, plugins, *arguments):
        self.cache = cache
        self.may_run_plugins = plugins == "plugins"
        self.arguments = list(arguments)
        self.files = Files()
        self.daemon = None
        self.suits_daemon = True
        self.has_own_targets = self.has_local_partial_types = self.counts_bytes = False
        self.candidates = []
        self.clashing_folders = set()
        self.passed_over = []
        self.sources = (None, [])
        self.graph = []
        self.last = (None, None, None)

    def configure(self):
        """The project's targets and options, without those that write a file or change the form of a message."""
        output = io.StringIO()
        try:
            with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
                targets, options = main.process_options(
                    self.arguments, output, output, require_targets=False, fscache=self.files
                )
        except SystemExit:
            raise Failure(output.getvalue()) from None
        if options.plugins and not self.may_run_plugins:
            raise Failure("Its configuration names plugins, which may not run yet. Run `sextant trust`.")
        options.cache_dir, options.cache_map, options.report_dirs = self.cache, {}, {}
        for name in "junit_xml timing_stats line_checking_stats output mypyc_annotation_file".split():
            if hasattr(options, name):
                setattr(options, name, None)
        for name in "pretty show_error_context hide_error_codes error_summary color_output pdb".split():
            setattr(options, name, False)
        for name in "incremental show_column_numbers show_error_end show_absolute_path raise_exceptions".split():
            setattr(options, name, True)
        options.use_fine_grained_cache = False
        self.counts_bytes = not getattr(options, "native_parser", False)
        if hasattr(options, "num_workers"):
            options.num_workers = 0
        return targets, options

    def default_targets(self, options):
        """What `mypy .` would take, but for the files that would make it refuse to start."""
        drafted = [path for path in self.files.unsaved if path.endswith((".py", ".pyi"))]
        by_module = {}
        for path in sorted({*self.candidates, *drafted}, key=lambda path: (path.count(os.sep), path[-1] != "i", path)):
            parts = os.path.relpath(path).split(os.sep)
            steps = [os.path.join(*parts[: count + 1]) for count in range(len(parts))]
            if any(part.startswith(".") for part in parts) or not self.files.isfile(path):
                continue
            if any(matches_exclude(step, options.exclude, self.files, False) for step in steps):
                continue
            with contextlib.suppress(InvalidSourceList):
                for source in create_source_list([steps[-1]], options, self.files):
                    is_clashing = os.path.dirname(path) in self.clashing_folders
                    taken = None if is_clashing else by_module.setdefault(source.module, source)
                    if not taken or taken.path not in (source.path, source.path + "i"):
                        self.passed_over.append(path)
        return list(by_module.values())

    def targets(self, layout):
        if self.sources[0] != layout:
            targets, options = self.configure()
            self.has_own_targets = bool(targets)
            self.passed_over = []
            self.sources = (layout, targets or self.default_targets(options))
        return list(self.sources[1])

    def by_daemon(self, sources):
        """None where the daemon's verdict would not be that of `mypy`."""
        if not self.daemon:
            options = self.configure()[1]
            if options.follow_imports == "silent":
                return None
            self.has_local_partial_types = options.local_partial_types
            self.daemon = Daemon(options, os.path.join(self.cache, "status.json"), self.files)
        outcome = self.daemon.check(sources)
        # The daemon forces this option, which asks for annotations that the project may not need.
        if not self.has_local_partial_types and any(line.endswith("[var-annotated]") for line in outcome[0]):
            return None
        return outcome

    def by_cache(self, sources):
        try:
            result = build.build(sources, self.configure()[1], fscache=self.files)
        except CompileError as error:
            return error.messages, {}, True
        return result.errors, result.graph, False

    def run(self, sources):
        if self.suits_daemon:
            is_warm = self.daemon is not None
            try:
                outcome = self.by_daemon(list(sources))
            except Exception:
                # Updates crash the daemon more often than first checks do.
                self.daemon = None
                if not is_warm:
                    raise
                traceback.print_exc()
                return self.run(sources)
            if outcome:
                return outcome
            self.suits_daemon, self.daemon = False, None
        return self.by_cache(sources)

    def checksums(self):
        found = [self.files.stat_or_none(path) for path in self.graph]
        return [stats and stats.st_mtime for stats in found]

    def check(self, request):
        overlay = request["overlay"]
        self.files.show(overlay)
        self.candidates = request.get("candidates", self.candidates)
        question = (request["version"], overlay)
        if self.last[0] == question and self.last[1] == self.checksums():
            return self.last[2]
        coming_or_going = [(path, text is None) for path, text in overlay if text is None or not os.path.exists(path)]
        layout = (request["layout"], coming_or_going)
        while True:
            sources = self.targets(layout)
            messages, graph, is_blocked = self.run(sources) if sources else ([], {}, False)
            found_twice = [line.split(FOUND_TWICE)[0] for line in messages if FOUND_TWICE in line]
            clashing = {os.path.dirname(os.path.abspath(path)) for path in found_twice}
            if self.has_own_targets or clashing <= self.clashing_folders:
                break
            # Such a folder's modules are still checked, under the names that they are imported by.
            self.clashing_folders |= clashing
            self.sources, self.daemon = (None, []), None
        modules = [*sources, *(state for state in graph.values() if not state.ignore_all)]
        reply = {
            "messages": messages,
            "countsBytes": self.counts_bytes,
            "isBlocked": is_blocked,
            "files": sorted({os.path.abspath(module.path) for module in modules if module.path}),
            "passedOver": self.passed_over,
            "imported": imported_files(),
        }
        self.graph = [state.path for state in graph.values() if state.path]
        # Taken now, they could be newer than what was checked. The version tells of such changes.
        self.last = (question, self.checksums(), reply)
        return reply


def imported_files():
    """The project's modules that plugins have run. Only a new process would see a change to them."""
    paths = [getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())]
    return [os.path.abspath(path) for path in paths if isinstance(path, str) and "site-packages" not in path]


def answer(project, method, params):
    if method == "initialize":
        return {"result": {"capabilities": {"executeCommandProvider": {"commands": ["check"]}}}}
    if method == "shutdown":
        return {"result": None}
    if method != "workspace/executeCommand":
        return {"error": {"code": -32601, "message": "mypy only gives diagnostics."}}
    try:
        return {"result": project.check(params["arguments"][0])}
    except Failure as failure:
        return {"result": {"failure": str(failure)}}
    except (Exception, SystemExit):
        project.daemon = None
        return {"result": {"failure": traceback.format_exc()}}


def serve():
    # Whatever a plugin prints must not get into the protocol.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    project = Project(*sys.argv[1:])
    for header in sys.stdin.buffer:
        sys.stdin.buffer.readline()
        message = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
        if message.get("method") == "exit":
            break
        if "id" in message:
            reply = {"jsonrpc": "2.0", "id": message["id"], **answer(project, message["method"], message.get("params"))}
            body = json.dumps(reply).encode()
            replies.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            replies.flush()
    # Freeing mypy's objects one by one takes seconds.
    os._exit(0)


serve()
