"""The files that a cmdlet reaches, through its parameters or from the pipeline."""

from __future__ import annotations

import re

from sekisho.analysis.powershell.cmdlets import TABLE
from sekisho.analysis.powershell.paths import Listing, locate, spelled
from sekisho.analysis.powershell.values import ANY_TEXT, ANYTHING, EXACT, FILES, OBJECTS, SOME, Value, exactly
from sekisho.disk import globs
from sekisho.disk.walk import Tree
from sekisho.disk.world import FOLDER, TooManyFiles, parent
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, LIST, PROBE, READ, REMOVE, WRITE, Access
from sekisho.effects.parts import FORBIDDEN, NEEDS_BARE_RULE
from sekisho.syntax.sketch import TEXT, fill, is_bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.powershell.invoke import Binding, Call
    from sekisho.analysis.search.state import State
    from sekisho.disk.world import World
    from sekisho.effects.files import File
    from sekisho.effects.parts import Part

_MAX_NAMED = 2000


def reach(call: Call, binding: Binding, part: Part, place: State) -> Value | None:
    """Record the cmdlet's files and hosts in `part`. Returns the files that it puts out, if it lists any."""
    return _Reach(call, binding, part, place).everything()


def is_system_folder(path: str, world: World, on_a_drive: bool) -> bool:
    """The root, a drive, a folder right under one of them, or home."""
    homes = (globs.fold(world.home), globs.fold(world.real(world.home)))
    return parent(path) == "/" or (on_a_drive and len(parent(path)) == 2) or globs.fold(path) in homes


def forbid_system_folders(part: Part, files: list[File], world: World) -> None:
    for file in files:
        on_a_drive = world.windows or file.text[1:2] == ":"
        if not file.doubt and is_system_folder(file.trail[0], world, on_a_drive):
            part.object(Code.SYSTEM_REMOVAL, file.text, FORBIDDEN)


def _is_rooted(path: str) -> bool:
    return bool(re.match(r"[\\/~]|\w+:", path))


def _last_name(path: str) -> tuple[str, str]:
    """The folder, and the name in it."""
    folder, slash, name = path.replace("\\", "/").rpartition("/")
    return folder + slash or ".", name


def _widened(name: str) -> str:
    """A wildcard without sets and escapes, which matches all that `name` does."""
    return re.sub(r"\[.*\]|`", "*", name)


class _Reach:
    def __init__(self, call: Call, binding: Binding, part: Part, place: State) -> None:
        self.call = call
        self.binding = binding
        self.part = part
        self.place = place
        self.line = call.reader
        self.world = call.reader.world

    def everything(self) -> Value | None:
        binding, part, name = self.binding, self.part, self.binding.spec.name
        role = next((parameter.role for parameter in binding.spec.positions if parameter.name == "path"), "")
        for parameter, access in binding.roles.items():
            if access == "host":
                part.hosts = [*part.hosts, binding.text(parameter)]
            elif access in (READ, WRITE) and parameter != "path":
                self.files(Access(access), binding.value(parameter))
        for argument in binding.loose:
            if role:
                self.files(Access(role), argument.value)
        if name not in TABLE or (binding.stray and not role):
            values = (argument.value for argument in self.call.arguments if argument.value)
            part.mentions = [item.replace("\\", "/") for value in values for item in value.items]
        for parameter, leaves in (("filter", r"\.\.|[\\/]"), ("include", r"\.\.")):
            if not is_bounded(text := binding.text(parameter)) or re.search(leaves, text):
                part.object(Code.UNKNOWN_FILE, text, weight=NEEDS_BARE_RULE)
        if name in ("new-item", "mkdir"):
            self.create()
        if not role:
            return None
        paths = self.paths()
        if name == "remove-item" and paths:
            self.remove(paths)
        elif name in ("get-childitem", "get-item"):
            return self.listings(paths or exactly("."))
        elif name in ("copy-item", "move-item", "rename-item"):
            self.copy(paths)
        else:
            for file in self.files(Access(role), paths):
                if name == "compress-archive" and role == READ:
                    file.tree = Tree(follows=True)
        return None

    def paths(self) -> Value | None:
        binding, piped = self.binding, self.call.piped
        given = binding.value("path")
        if given and given.kind == FILES and self.world.windows:
            # Windows PowerShell turns a file object into its bare name here, which may be another file.
            given = Value(FILES, [TEXT], given.listings)
        if binding.spec.name == "select-string":
            # It searches text itself, but opens a file object.
            searched = binding.value("inputobject") or piped
            return given or (searched if searched and not searched.is_text else None)
        if given or not piped:
            return given
        return piped if "piped" in binding.spec.traits else ANYTHING

    def files(self, access: Access, value: Value | None, by_name: bool = False) -> list[File]:
        if value is None:
            return []
        line, part, place = self.line, self.part, self.place
        texts = value.items if value.kind in (EXACT, SOME, FILES) else [TEXT]
        line.spend(len(texts) // 4 + len(value.listings) // 4)
        literal, filtered = self.binding.literal, not self.binding.given.keys().isdisjoint(("include", "exclude"))
        found = [file for text in texts for file in locate(line, part, access, text, place, literal, filtered)]
        for listing in value.listings:
            root = listing.root
            if not listing.inside or self.world.kind(self.world.real(root)) != FOLDER:
                names = [root]
            elif access in CHANGES or by_name:
                names = self.members(listing)
            else:
                if file := line.file(part, access, root, place.cwd):
                    file.tree = listing
                    found.append(file)
                continue
            found += [file for name in names if (file := line.file(part, access, name, place.cwd))]
        return found

    def members(self, listing: Listing) -> list[str]:
        names: list[str] = []
        try:
            for name, _ in listing.members(self.world, self.world.real(listing.root)):
                names.append(f"{listing.root.rstrip('/')}/{name}")
                if len(names) > _MAX_NAMED:
                    raise TooManyFiles
        except TooManyFiles:
            self.part.reaches_too_many = True
            names.append(TEXT)
        return names

    def listings(self, paths: Value) -> Value:
        given, inside = self.binding.given, self.binding.spec.name == "get-childitem"
        roots = self.files(LIST, paths)
        recursive = "recurse" in given or "depth" in given
        if "name" in given:
            return ANYTHING if self.binding.value("name") else ANY_TEXT  # -Name:$false gives files
        if (
            paths.kind != EXACT
            or not paths.items
            or self.part.weight >= NEEDS_BARE_RULE
            or any(file.doubt for file in roots)
        ):
            return ANYTHING
        found = [self.listing(file.trail[0], inside, recursive) for file in roots]
        for text in paths.items if recursive else ():
            # With -Recurse, a last name that is no folder is looked for at every depth.
            folder, name = _last_name(text)
            if not any(file.text == text and self.world.kind(file.path) == FOLDER for file in roots):
                for file in locate(self.line, self.part, LIST, folder, self.place):
                    found.append(self.listing(file.trail[0], inside, recursive))
                    found[-1].included = [_widened(name)]
        return Value(FILES, (), found) if found else ANYTHING

    def listing(self, root: str, inside: bool, recursive: bool) -> Listing:
        binding = self.binding
        listing = Listing(root)
        listing.inside, listing.recursive = inside, recursive
        listing.hidden = self.world.windows or not binding.given.keys().isdisjoint(("force", "hidden", "attributes"))
        # Windows PowerShell ignores -Include and -Exclude after -LiteralPath.
        listing.excluded = [] if binding.literal else self.patterns("exclude")
        if wanted := self.patterns("filter"):
            # Windows matches a filter against short names too, so *.htm finds .html.
            listing.included = [wanted[0].rstrip(".* ") + "*"]
        elif not binding.literal:
            listing.included = self.patterns("include")
        return listing

    def patterns(self, name: str) -> list[str]:
        value = self.binding.value(name)
        plain = value and value.kind == EXACT and all(re.fullmatch(r"[\w*. -]+", item) for item in value.items)
        return list(value.items) if value and plain else []

    def remove(self, paths: Value) -> None:
        binding = self.binding
        files = self.files(REMOVE, paths)
        if "recurse" in binding.given:
            for file in files:
                file.tree = Tree()
        for text in paths.items if paths.kind in (EXACT, SOME) else ():
            if text == "*" or text.endswith(("/*", "\\*")):
                self.part.object(Code.WILDCARD_REMOVAL, text, FORBIDDEN)
            # With -Recurse, a wildcard in the last name can match at every depth.
            folder, name = _last_name(text)
            if "recurse" in binding.given and globs.has_wildcard(name) and not binding.literal and is_bounded(text):
                for file in locate(self.line, self.part, PROBE, folder, self.place):
                    listing = Listing(file.trail[0])
                    listing.recursive, listing.included = True, [_widened(name)]
                    self.files(REMOVE, Value(FILES, (), [listing] * (not file.doubt)))
        forbid_system_folders(self.part, files, self.world)

    def create(self) -> None:
        binding, piped = self.binding, self.call.piped
        folders = binding.value("path") or (ANYTHING if piped else exactly("."))
        if name := binding.text("name"):
            if name == "." or "*" in name or "?" in name:
                name = TEXT  # PowerShell can take the first file that it finds by such a name
            starts = [TEXT if one.doubt else spelled(one.trail[0], self.world) for one in self.files(PROBE, folders)]
            folders = exactly(*(f"{start}/{name}" for start in starts or [TEXT]), *[name] * _is_rooted(name))
            binding.literal = True
        made = self.files(WRITE, ANYTHING if piped and not piped.is_text else folders)
        kind = binding.text("itemtype").lower()
        if not "file".startswith(kind) and not "directory".startswith(kind):
            self.part.object(Code.OPTION, f"-ItemType {fill(kind, '…')}")
            target = binding.value("value") or ANYTHING
            for old in self.files(PROBE if kind[:1] in "sj" else WRITE, target):
                self.line.links += [(self.part, new.path, old.path) for new in made]

    def copy(self, paths: Value | None) -> None:
        binding, name = self.binding, self.binding.spec.name
        sources = self.files(READ, paths, by_name=True)
        if name != "copy-item":
            for file in self.files(REMOVE, paths):
                file.tree = Tree()
        target = binding.value("newname" if name == "rename-item" else "destination")
        # A piped object can supply any parameter that is left out.
        target = target or (ANYTHING if self.call.piped and self.call.piped.kind == OBJECTS else exactly("."))
        for old in sources:
            deep = name != "copy-item" or "recurse" in binding.given
            old.tree = Tree(follows=name == "copy-item") if deep else None
            for new in self.destinations(old, target.text):
                self.arrive(old, new, deep and not old.doubt)

    def arrive(self, old: File, new: File, deep: bool) -> None:
        """Whatever arrives is written, and a link that arrives is a new link."""
        root, listing = old.trail[0], Listing(old.trail[0])
        listing.recursive = True
        for path in [root, *(self.members(listing) if deep else ())]:
            arrived = new if path == root else self.file(WRITE, new.trail[0] + path[len(root) :])
            if arrived and self.world.link(path) is not None:
                self.line.links.append((self.part, arrived.path, self.world.real(path)))
            if arrived and path == TEXT:
                arrived.doubt = Code.TOO_MANY_FILES

    def destinations(self, old: File, target: str) -> list[File]:
        line, part, world = self.line, self.part, self.world
        if self.binding.spec.name == "rename-item":
            beside = f"{spelled(parent(old.trail[0]), world)}/{target}" if not old.doubt else TEXT
            names = [beside, *[target] * (_is_rooted(target) or "/" in target.replace("\\", "/"))]
            return [file for name in names for file in locate(line, part, WRITE, name, self.place, literal=True)]
        found = []
        for place in locate(line, part, PROBE, target, self.place):
            is_folder = world.kind(place.path) == FOLDER
            names = [place.trail[0]] * (not is_folder)
            if is_folder or place.path in line.planned or len(part.files) > 2:
                names.append(f"{place.trail[0]}/{old.trail[0].rpartition('/')[2]}")
            for name in names:
                if new := self.file(WRITE, name):
                    new.doubt = new.doubt or place.doubt
                    found.append(new)
        if not found:
            part.object(Code.PROVIDER, target, weight=NEEDS_BARE_RULE)
            line.taint(target)
        return found

    def file(self, access: Access, text: str) -> File | None:
        return self.line.file(self.part, access, text, self.place.cwd)
