"""The files that a cmdlet reaches, through its parameters or from the pipeline.

What must hold: every file that the cmdlet can open or change is recorded. Where we cannot tell, an unknown one is.
"""

from __future__ import annotations

import re

from sekisho.analysis.powershell.listings import Listing
from sekisho.analysis.powershell.paths import locate, spelled
from sekisho.analysis.powershell.values import ANY_STRINGS, ANYTHING, EXACT, FILES, OBJECTS, SOME, Value, exactly
from sekisho.disk import globs
from sekisho.disk.walk import Tree
from sekisho.disk.world import FOLDER, TooManyFiles, parent
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES, LIST, PROBE, READ, REMOVE, WRITE, Access
from sekisho.effects.parts import FORBIDDEN, NEEDS_BARE_RULE
from sekisho.programs.cmdlets.model import HOST, Action
from sekisho.syntax.sketch import TEXT, fill
from sekisho.syntax.words import ANY_TEXT, all_known, is_unbounded, joined, sketch_of, sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.analysis.powershell.call import Binding, Call
    from sekisho.analysis.powershell.places import Place
    from sekisho.disk.world import World
    from sekisho.effects.files import File
    from sekisho.effects.parts import Part
    from sekisho.syntax.words import Word

_MAX_NAMED = 2000
# What lets the value of each of these parameters lead out of the folder that is searched.
_WAYS_OUT = {"filter": r"\.\.|[\\/]", "include": r"\.\."}


def reach(call: Call, binding: Binding, part: Part, place: Place) -> Value | None:
    """Record the cmdlet's files and hosts in `part`. Returns the files that it puts out, if it lists any."""
    return _Reach(call, binding, part, place).everything()


def forbid_system_folders(part: Part, removed: list[File], world: World) -> None:
    """Nothing may remove the root, a drive, a folder right under one of them, or home."""
    homes = (globs.fold(world.home), globs.fold(world.real(world.home)))
    for file in removed:
        path = file.trail[0]
        is_under_drive = (world.windows or file.text[1:2] == ":") and len(parent(path)) == 2
        if not file.doubt and (parent(path) == "/" or is_under_drive or globs.fold(path) in homes):
            part.object(Code.SYSTEM_REMOVAL, file.text, FORBIDDEN)


def _is_rooted(path: Word) -> bool:
    return bool(re.match(r"[\\/~]|\w+:", sketch_of(path)))


def _folder_and_name(path: Word) -> tuple[Word, str]:
    """The folder, and a wildcard without sets and escapes that matches all that the last name does."""
    folder, slash, name = sketch_of(path).replace("\\", "/").rpartition("/")
    return word_from(folder + slash or "."), re.sub(r"\[.*\]|`", "*", name)


class _Reach:
    def __init__(self, call: Call, binding: Binding, part: Part, place: Place) -> None:
        self.call = call
        self.binding = binding
        self.action = binding.cmdlet.action
        self.part = part
        self.place = place
        self.reader = call.reader
        self.world = call.reader.world

    def everything(self) -> Value | None:
        access = self.binding.cmdlet.path_role
        self.other_parameters()
        self.unexplained_arguments()
        if self.action is Action.CREATES:
            self.create()
        if not isinstance(access, Access):
            return None
        paths = self.paths()
        if self.action in (Action.LISTS_ENTRIES, Action.LISTS_ITEMS):
            return self.listings(paths or exactly("."))
        if self.action is Action.REMOVES and paths:
            self.remove(paths)
        elif self.action in (Action.COPIES, Action.MOVES, Action.RENAMES):
            self.transfer(paths)
        else:
            for file in self.files(access, paths):
                if self.action is Action.ARCHIVES:
                    file.tree = Tree(follows=True)
        return None

    def other_parameters(self) -> None:
        """Those besides -Path."""
        binding = self.binding
        for name, role in binding.roles.items():
            if role is HOST:
                self.part.hosts.append(sketch_of(binding.text(name)))
            elif isinstance(role, Access) and name != "path":
                self.files(role, binding.value(name))
            elif name in _WAYS_OUT:
                pattern = binding.text(name)
                if is_unbounded(pattern) or re.search(_WAYS_OUT[name], sketch_of(pattern)):
                    self.part.object(Code.UNKNOWN_FILE, pattern, NEEDS_BARE_RULE)

    def unexplained_arguments(self) -> None:
        binding, access = self.binding, self.binding.cmdlet.path_role
        if isinstance(access, Access):
            for argument in binding.loose:
                self.files(access, argument.value)
        elif binding.stray or not binding.cmdlet.is_described:
            texts = sketches_of(item for value in self.call.values for item in value.items)
            self.part.mentions = [text.replace("\\", "/") for text in texts]

    def paths(self) -> Value | None:
        binding, piped = self.binding, self.call.piped
        given = binding.value("path")
        if given and given.shape is FILES and self.world.windows:
            # Windows PowerShell turns a file object into its bare name here, which may be another file.
            return Value(FILES, [ANY_TEXT], given.listings)
        if given:
            return given
        if self.action is Action.SEARCHES:
            searched = binding.value("inputobject") or piped
            return searched if searched and not searched.is_text else None
        return ANYTHING if piped and not binding.cmdlet.takes_piped_paths else piped

    def locate(self, access: Access, name: Word, literal: bool = False, filtered: bool = False) -> list[File]:
        return locate(self.reader, self.part, access, name, self.place, literal, filtered)

    def file(self, access: Access, path: str) -> File | None:
        """Record a path that is in our own spelling already."""
        return self.reader.file(self.part, access, word_from(path), self.place.cwd)

    def files(self, access: Access, value: Value | None, by_name: bool = False, literal: bool = False) -> list[File]:
        """Record the files in `value`. With `by_name`, each member of a listing gets a record of its own."""
        if value is None:
            return []
        names = value.items if value.shape in (EXACT, SOME, FILES) else [ANY_TEXT]
        self.reader.spend(len(names) // 4 + len(value.listings) // 4)
        literal, filtered = literal or self.binding.has_literal_path, self.binding.has("include", "exclude")
        found = [file for name in names for file in self.locate(access, name, literal, filtered)]
        for listing in value.listings:
            found += self.listed_files(access, listing, by_name or access in CHANGES)
        return found

    def listed_files(self, access: Access, listing: Listing, by_name: bool) -> list[File]:
        has_members = listing.inside and self.world.kind(self.world.real(listing.root)) == FOLDER
        if has_members and by_name:
            return [file for path in self.members(listing) if (file := self.file(access, path))]
        root = self.file(access, listing.root)
        if root and has_members:
            root.tree = listing
        return [root] if root else []

    def members(self, listing: Listing) -> list[str]:
        """The paths in a listing. If they are too many, the last one is the sketch of any path."""
        paths: list[str] = []
        try:
            for name, _ in listing.members(self.world, self.world.real(listing.root)):
                paths.append(f"{listing.root.rstrip('/')}/{name}")
                if len(paths) > _MAX_NAMED:
                    raise TooManyFiles
        except TooManyFiles:
            self.part.reaches_too_many = True
            paths.append(TEXT)
        return paths

    def listings(self, paths: Value) -> Value:
        roots = self.files(LIST, paths)
        if self.binding.has("name"):
            return ANYTHING if self.binding.value("name") else ANY_STRINGS  # `-Name:$false` gives files.
        are_placed = paths.shape is EXACT and not any(file.doubt for file in roots)
        if not are_placed or self.part.weight >= NEEDS_BARE_RULE:
            return ANYTHING
        found = [self.listing(file) for file in roots]
        if self.binding.has("recurse", "depth"):
            folders = {file.text for file in roots if self.world.kind(file.path) == FOLDER}
            for path in paths.items:
                if sketch_of(path) not in folders:
                    found += self.at_every_depth(path)
        return Value(FILES, (), found) if found else ANYTHING

    def at_every_depth(self, path: Word) -> list[Listing]:
        """With -Recurse, a last name that is no folder is looked for in every folder below."""
        folder, name = _folder_and_name(path)
        found = [self.listing(file) for file in self.locate(LIST, folder)]
        for listing in found:
            listing.included = [name]
        return found

    def listing(self, root: File) -> Listing:
        binding = self.binding
        listing = Listing(root.trail[0])
        listing.inside = self.action is Action.LISTS_ENTRIES
        listing.recursive = binding.has("recurse", "depth")
        listing.hidden = self.world.windows or binding.has("force", "hidden", "attributes")
        if not binding.has_literal_path:  # Windows PowerShell ignores these two after -LiteralPath.
            listing.included, listing.excluded = self.patterns("include"), self.patterns("exclude")
        if wanted := self.patterns("filter"):
            # Windows matches a filter against short names too, so *.htm finds .html.
            listing.included = [wanted[0].rstrip(".* ") + "*"]
        return listing

    def patterns(self, name: str) -> list[str]:
        """The wildcards in a parameter, if they are known and plain enough to narrow a listing by."""
        value = self.binding.value(name)
        known = all_known(value.items) if value and value.shape is EXACT else None
        return known if known and all(re.fullmatch(r"[\w*. -]+", pattern) for pattern in known) else []

    def remove(self, paths: Value) -> None:
        removed = self.files(REMOVE, paths)
        named = paths.items if paths.shape in (EXACT, SOME) else ()
        if self.binding.has("recurse"):
            for file in removed:
                file.tree = Tree()
            for path in named:
                self.remove_at_every_depth(path)
        if self.call.is_cmd_builtin:
            return  # The search has a check of its own for cmd.exe.
        for text in sketches_of(named):
            if text == "*" or text.endswith(("/*", "\\*")):
                self.part.object(Code.WILDCARD_REMOVAL, text, FORBIDDEN)
        forbid_system_folders(self.part, removed, self.world)

    def remove_at_every_depth(self, path: Word) -> None:
        """With -Recurse, a wildcard in the last name can match in every folder below."""
        folder, name = _folder_and_name(path)
        if not globs.has_wildcard(name) or self.binding.has_literal_path or is_unbounded(path):
            return
        for file in self.locate(PROBE, folder):
            if not file.doubt:
                listing = Listing(file.trail[0])
                listing.recursive, listing.included = True, [name]
                self.listed_files(REMOVE, listing, by_name=True)

    def create(self) -> None:
        binding, piped = self.binding, self.call.piped
        paths = binding.value("path") or (ANYTHING if piped else exactly("."))
        if name := binding.text("name"):
            paths = self.named_in(paths, name)
        made = self.files(WRITE, ANYTHING if piped and not piped.is_text else paths, literal=bool(name))
        item_type = binding.text("itemtype")
        if isinstance(item_type, str) and any(plain.startswith(item_type.lower()) for plain in ("file", "directory")):
            return
        kind = fill(sketch_of(item_type).lower(), "…")
        self.part.object(Code.OPTION, f"-ItemType {kind}")
        # A symbolic link or a junction only names its target, but a hard link is the same file.
        access = PROBE if kind.startswith(("s", "j")) else WRITE
        for target in self.files(access, binding.value("value") or ANYTHING, literal=bool(name)):
            self.reader.links += [(self.part, link.path, target.path) for link in made]

    def named_in(self, folders: Value, name: Word) -> Value:
        """The paths that `name` gives in each of `folders`."""
        if name == "." or re.search(r"[*?]", sketch_of(name)):
            name = ANY_TEXT  # PowerShell can take the first file that it finds by such a name.
        found = self.files(PROBE, folders)
        starts: list[Word] = [ANY_TEXT if file.doubt else spelled(file.trail[0], self.world) for file in found]
        paths = [joined(start, "/", name) for start in starts or [ANY_TEXT]]
        return exactly(*paths, name) if _is_rooted(name) else exactly(*paths)

    def transfer(self, paths: Value | None) -> None:
        """Copy, move or rename."""
        copies, piped = self.action is Action.COPIES, self.call.piped
        sources = self.files(READ, paths, by_name=True)
        if not copies:
            for file in self.files(REMOVE, paths):
                file.tree = Tree()
        target = self.binding.value("newname" if self.action is Action.RENAMES else "destination")
        # A piped object can supply any parameter that is left out.
        target = target or (ANYTHING if piped and piped.shape is OBJECTS else exactly("."))
        is_deep = not copies or self.binding.has("recurse")
        find_destinations = self.new_names if self.action is Action.RENAMES else self.destinations
        for old in sources:
            old.tree = Tree(follows=copies) if is_deep else None
            for new in find_destinations(old, target.text):
                self.arrive(old, new, is_deep and not old.doubt)

    def arrive(self, old: File, new: File, is_deep: bool) -> None:
        """Whatever arrives is written, and a link that arrives is a new link."""
        root, listing = old.trail[0], Listing(old.trail[0])
        listing.recursive = True
        members = self.members(listing) if is_deep else []
        for path in [root, *members]:
            arrived = new if path == root else self.file(WRITE, new.trail[0] + path[len(root) :])
            if arrived and self.world.link(path) is not None:
                self.reader.links.append((self.part, arrived.path, self.world.real(path)))
            if arrived and path == TEXT:
                arrived.doubt = Code.TOO_MANY_FILES

    def new_names(self, old: File, name: Word) -> list[File]:
        beside = ANY_TEXT if old.doubt else joined(spelled(parent(old.trail[0]), self.world), "/", name)
        found = self.locate(WRITE, beside, literal=True)
        if _is_rooted(name) or re.search(r"[\\/]", sketch_of(name)):
            found += self.locate(WRITE, name, literal=True)
        return found

    def destinations(self, old: File, target: Word) -> list[File]:
        found = []
        for given in self.locate(PROBE, target):
            is_folder = self.world.kind(given.path) == FOLDER
            paths = [] if is_folder else [given.trail[0]]
            # It may be a folder by then, if an earlier command or an earlier source has made it one.
            if is_folder or given.path in self.reader.planned or len(self.part.files) > 2:
                paths.append(f"{given.trail[0]}/{old.trail[0].rpartition('/')[2]}")
            for path in paths:
                if new := self.file(WRITE, path):
                    new.doubt = new.doubt or given.doubt
                    found.append(new)
        if not found:
            self.part.object(Code.PROVIDER, target, NEEDS_BARE_RULE)
            self.reader.taint(target)
        return found
