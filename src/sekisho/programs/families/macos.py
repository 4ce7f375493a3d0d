"""The tools that come with macOS. Only the forms that show something are cleared, and a few that convert files."""

from __future__ import annotations

from sekisho.effects.files import LIST, READ, WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.examples import Asks, Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    TEXT,
    WRITES_OPERANDS,
    Flag,
    Help,
    OptionalValue,
    Program,
    Subcommand,
    TwoValues,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.secrets import Masking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run


def _with_an_option(part: Part, project: Project) -> None:
    """With no option, the program takes commands from its input."""
    if not command_of(part).options:
        raise Unsure("it takes its commands from its input")


def _plutil(run: Run) -> None:
    """With no `-o`, a conversion replaces the file. So does an extraction, unless its format is `raw`."""
    command = run.command
    converts = command.has("-convert") or any(form != "raw" for form in command.values("-extract"))
    run.operands(roles=[WRITE if converts and not command.has("-o") else READ])


def _xattr(run: Run) -> None:
    """The first operand of `-p` and `-d` is the name of an attribute, and `-w` takes its value too."""
    command = run.command
    files = command.operands
    if command.has("-w"):
        files = files[2:]
    elif command.has("-p", "-d"):
        files = files[1:]
    run.operands(files, [WRITE if command.has("-w", "-d", "-c") else LIST])


PROGRAMS = [
    Program(
        "networksetup",
        action=Action.INSPECT,
        help=Help.NEVER,
        has_word_options=True,
        options=[
            Flag("""-listallnetworkservices -listnetworkserviceorder -listallhardwareports -listlocations -listVLANs
                -listBonds -listpppoeservices -listpreferredwirelessnetworks -listvalidmedia -listvalidMTUrange -getinfo
                -getmacaddress -getcomputername -getcurrentlocation -getdnsservers -getsearchdomains -getwebproxy
                -getsecurewebproxy -getsocksfirewallproxy -getproxybypassdomains -getproxyautodiscovery -getautoproxyurl
                -getadditionalroutes -getv6additionalroutes -getairportnetwork -getairportpower -getMTU -getmedia
                -getnetworkserviceenabled -version -help -printcommands""")
        ],
        check=_with_an_option,
        verbs=[Verbs("set* create* remove* delete* order* switch*", Action.OTHER)],
        operands=[TEXT],
        examples=[Cleared("networksetup -getdnsservers Wi-Fi"), NotCleared("networksetup -setdnsservers Wi-Fi empty")],
    ),
    Program(
        "scutil",
        action=Action.INSPECT,
        check=_with_an_option,
        help=Help.NEVER,
        options=[Flag("--dns --proxy --nwi"), Value("--get")],
        examples=[Cleared("scutil --get ComputerName"), NotCleared("echo remove x | scutil")],
    ),
    Program(
        "tmutil",
        verbs=[
            Verbs("delete*", hazard=Hazard.DELETES_OUTSIDE),
            Verbs("help version status destinationinfo isexcluded latestbackup list* machinedirectory", Action.INSPECT),
        ],
        help=Help.NEVER,
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("-X -t")],
        examples=[Cleared("tmutil listbackups"), Blocked("tmutil deletelocalsnapshots /", Hazard.DELETES_OUTSIDE)],
    ),
    Program(
        "hdiutil",
        verbs=[Verbs("help info verify checksum imageinfo isencrypted plugins pmap", Action.INSPECT)],
        help=Help.NEVER,
        has_word_options=True,
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("-plist -verbose -quiet"), Value("-type")],
        examples=[Cleared("hdiutil verify a.dmg"), NotCleared("hdiutil attach a.dmg")],
    ),
    Program(
        "pkgutil",
        action=Action.INSPECT,
        help=Help.NEVER,
        options=[
            Flag("--packages --pkgs-plist --groups --groups-plist --only-files --only-dirs -h,--help"),
            OptionalValue("--pkgs"),
            Value("""--files --export-plist --pkg-info --pkg-info-plist --pkg-groups --group-pkgs --file-info
                --file-info-plist"""),
            Value("--payload-files --check-signature", READ),
        ],
        examples=[Cleared("pkgutil --pkg-info com.apple.pkg.CLTools_Executables"), NotCleared("pkgutil --forget x")],
    ),
    Program(
        "profiles",
        verbs=[Verbs("help version status list", Action.INSPECT)],
        help=Help.NEVER,
        has_word_options=True,
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("-verbose -all"), Value("-type -user")],
        examples=[Cleared("profiles status -type enrollment"), NotCleared("profiles remove -all")],
    ),
    Program(
        "codesign",
        action=Action.INSPECT,
        help=Help.NEVER,
        options=[Flag("-d,--display -v,--verify --deep --strict"), OptionalValue("--verbose")],
        operands=[READ],
        examples=[Cleared("codesign -dv App.app"), NotCleared("codesign -s - App.app")],
    ),
    Program(
        "spctl",
        action=Action.INSPECT,
        help=Help.NEVER,
        options=[
            Flag("-a,--assess --status -v,--verbose"),
            Value("-t,--type"),
            Flag("--master-disable,--global-disable", hazard=Hazard.DISARMS_CHECK),
        ],
        operands=[READ],
        examples=[Cleared("spctl --assess -v App.app"), Blocked("spctl --master-disable", Hazard.DISARMS_CHECK)],
    ),
    Program(
        "xattr",
        action=Action.INSPECT,
        handler=_xattr,
        help=Help.NEVER,
        options=[Flag("-l -p -x -r -s -v"), Flag("-w -d -c", action=Action.OTHER)],
        examples=[Cleared("xattr -l notes.txt"), Denied("xattr -d a notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "plutil",
        action=Action.EDIT,
        handler=_plutil,
        help=Help.NEVER,
        has_word_options=True,
        options=[
            Flag("-p -lint -s -r"),
            Value("-convert"),
            TwoValues("-extract"),
            Flag("-insert -replace -remove", effects=[WRITES_OPERANDS], action=Action.OTHER),
            Value("-o", WRITE),
        ],
        examples=[Cleared("plutil -lint Info.plist"), Denied("plutil -convert json notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "lipo",
        action=Action.EDIT,
        help=Help.NEVER,
        has_word_options=True,
        options=[Flag("-info -archs -detailed_info -create"), Value("-thin -extract"), Value("-output,-o", WRITE)],
        operands=[READ],
        examples=[Cleared("lipo -archs app")],
    ),
    Program(
        "mdls dwarfdump",
        action=Action.INSPECT,
        help=Help.NEVER,
        has_word_options=True,
        options=[Flag("-raw -uuid"), Value("-name -arch")],
        operands=[READ],
        examples=[Cleared("mdls -name kMDItemPixelWidth a.png")],
    ),
    Program(
        "system_profiler vm_stat",
        action=Action.INSPECT,
        help=Help.NEVER,
        has_word_options=True,
        options=[Flag("-json -xml -listDataTypes"), Value("-detailLevel")],
        operands=[TEXT],
        examples=[Cleared("system_profiler SPHardwareDataType")],
    ),
    Program(
        "launchctl",
        verbs=[
            Verbs("load bootstrap submit enable", hazard=Hazard.PERSISTS),
            Verbs("disable", hazard=Hazard.DISARMS_CHECK),
            # `print`, `procinfo` and `getenv` are left out, because they show variables of the environment.
            Verbs("list print-disabled blame hostinfo manager* error version help", Action.INSPECT),
        ],
        takes_subcommand=True,
        help=Help.NEVER,
        examples=[Asks("launchctl list"), Cleared("launchctl list"), NotCleared("launchctl getenv TOKEN")],
    ),
    Program(
        "defaults",
        # Other programs keep tokens among their preferences.
        verbs=[Verbs("read,read-type/com.apple.*,nsglobaldomain domains help", Action.INSPECT)],
        takes_subcommand=True,
        help=Help.NEVER,
        examples=[Cleared("defaults read com.apple.finder"), NotCleared("defaults read")],
    ),
    Program(
        "diskutil",
        verbs=[
            Verbs(
                "erase* zerodisk randomdisk secureerase reformat partitiondisk apfs/delete*,erase*",
                hazard=Hazard.WIPES_DISK,
            ),
            Verbs("list info information listfilesystems apfs/list", Action.INSPECT),
        ],
        takes_subcommand=True,
        options_carry_over=True,
        has_word_options=True,
        help=Help.NEVER,
        options=[Flag("-plist -all")],
        examples=[Cleared("diskutil info -plist disk0"), Blocked("diskutil eraseDisk APFS x disk2", Hazard.WIPES_DISK)],
    ),
    Program(
        "security",
        verbs=[
            Verbs("find-*-password dump-keychain export", hazard=Hazard.PRINTS_SECRET),
            Verbs("add-trusted-cert", hazard=Hazard.DISARMS_CHECK),
            Verbs("help error list-smartcards", Action.INSPECT),
        ],
        masking=[Masking(after="add-generic-password add-internet-password unlock-keychain", options="-w -p")],
        help=Help.NEVER,
        subcommands=[
            Subcommand("find-identity", action=Action.INSPECT, options=[Flag("-v"), Value("-p -s")]),
            Subcommand("find-certificate", action=Action.INSPECT, options=[Flag("-a -p -Z"), Value("-c -e")]),
            Subcommand("list-keychains show-keychain-info dump-trust-settings", action=Action.INSPECT),
        ],
        examples=[
            Cleared("security find-identity -v -p codesigning"),
            Blocked("security find-generic-password -s a -w", Hazard.PRINTS_SECRET),
        ],
    ),
]
