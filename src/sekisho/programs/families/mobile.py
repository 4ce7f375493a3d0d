"""The tools of Swift and Xcode, and of Dart and Flutter."""

from __future__ import annotations

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Verbs
from sekisho.programs.examples import Blocked, Cleared, Denied, NotCleared
from sekisho.programs.model import (
    COMMAND,
    DIRECTORY,
    DRY_RUN,
    MAYBE_FILE,
    TEXT,
    WRITES_OPERANDS,
    Flag,
    Help,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.secrets import Masking
from sekisho.programs.values import task_name

_SWIFT = [
    Value("-c,--configuration --filter --skip --product --target -j,--jobs -Xswiftc -Xcc -Xlinker"),
    Value("--package-path", DIRECTORY),
    Flag("--disable-sandbox", action=Action.OTHER),
]

PROGRAMS = [
    Program(
        "swift",
        verbs=[
            Verbs("package-registry/publish", hazard=Hazard.PUBLISHES),
            Verbs("package/update,add-dependency sdk/install", Action.ADD_PACKAGE),
            Verbs("build package/clean,reset,init,generate-documentation", Action.BUILD),
            Verbs("test", Action.TEST),
            Verbs("run", Action.RUN),
            Verbs("format/lint package/describe,dump-package,show-dependencies", Action.LINT),
            Verbs("format", Action.FORMAT),
            Verbs("package/resolve", Action.INSTALL),
        ],
        manifests="Package.swift Package.resolved",
        fetches_unasked=True,
        runs_project_scripts=True,
        subcommands=[
            Subcommand("build test run", options=_SWIFT),
            Subcommand("package", options=_SWIFT, options_carry_over=True, subcommands=[Subcommand("resolve")]),
        ],
        examples=[Cleared("swift test --filter UserTests"), Cleared("swift package resolve"), NotCleared("swift -e 1")],
    ),
    Program(
        "swiftc",
        action=Action.BUILD,
        has_word_options=True,
        options=[Flag("-typecheck -parse", action=Action.LINT), Value("-o", WRITE)],
        examples=[Cleared("swiftc -typecheck main.swift")],
    ),
    Program(
        "xcodebuild",
        action=Action.BUILD,
        verbs=[
            Verbs("**/install,installsrc,archive", Action.OTHER),
            Verbs("**/test,test-without-building", Action.TEST),
        ],
        manifests="Package.swift Package.resolved",
        fetches_unasked=True,
        runs_project_scripts=True,
        has_word_options=True,
        options=[
            Flag("-quiet -list -json -showBuildSettings -showdestinations -showsdks -version"),
            Value("-scheme -configuration -destination -target -sdk -arch -testPlan -enableCodeCoverage"),
            Value("-project -workspace -xcconfig", MAYBE_FILE),
            Value("-derivedDataPath -resultBundlePath", WRITE),
            Flag(
                """-exportArchive -exportNotarizedApp -allowProvisioningUpdates -allowProvisioningDeviceRegistration
                -license -runFirstLaunch -downloadPlatform -downloadAllPlatforms -downloadComponent -importPlatform""",
                action=Action.OTHER,
            ),
        ],
        operands=[task_name],
        examples=[Cleared("xcodebuild -scheme App test"), NotCleared("xcodebuild -license accept")],
    ),
    Program(
        "xcrun",
        action=Action.START,
        runs_any_code=True,
        has_word_options=True,
        options=[
            Flag("--show-sdk-path --show-sdk-version --show-sdk-platform-path", action=Action.INSPECT),
            Flag("-r,--run -n,--no-cache"),
            Value("--sdk --toolchain"),
            Flag("-f,--find"),
        ],
        operands=[COMMAND],
        examples=[Denied("xcrun --sdk macosx rm a", by="Bash(rm *)"), Cleared("xcrun simctl list devices")],
    ),
    Program(
        "simctl",
        verbs=[
            Verbs("list listapps get_app_container help", Action.INSPECT),
            Verbs("boot bootstatus shutdown install launch terminate ui status_bar", Action.RUN),
        ],
        help=Help.NEVER,
        options_carry_over=True,
        options=[Flag("-j,--json -v")],
        subcommands=[
            Subcommand("io", verbs=[Verbs("*/screenshot", Action.EDIT)], operands=[TEXT, TEXT, WRITE]),
            Subcommand("spawn", runs_any_code=True, operands=[TEXT, COMMAND]),
        ],
        examples=[Cleared("xcrun simctl io booted screenshot a.png"), NotCleared("xcrun simctl erase all")],
    ),
    Program(
        "xcode-select",
        action=Action.INSPECT,
        options=[Flag("-p,--print-path -v,--version")],
        examples=[Cleared("xcode-select -p"), NotCleared("xcode-select --install")],
    ),
    Program(
        "altool notarytool",
        verbs=[Verbs("submit", Action.CHANGE_ELSEWHERE)],
        help=Help.NEVER,
        masking=[Masking(options="-p")],
        takes_subcommand=True,
        options_carry_over=True,
        options=[Flag("--upload-app --upload-package", hazard=Hazard.PUBLISHES)],
        examples=[Blocked("xcrun altool --upload-app -f App.ipa", Hazard.PUBLISHES)],
    ),
    Program(
        "xcbeautify xcpretty xcresulttool xccov periphery",
        action=Action.LINT,
        help=Help.NEVER,
        examples=[Cleared("xcodebuild test | xcbeautify")],
    ),
    Program(
        "swiftlint swift-format",
        action=Action.LINT,
        help=Help.NEVER,
        options=[Flag("--fix,--autocorrect -i,--in-place", effects=[WRITES_OPERANDS]), Value("--config", READ)],
        operands=[READ],
        examples=[Cleared("swiftlint lint --strict"), Denied("swiftlint --fix notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "swiftformat",
        action=Action.FORMAT,
        options=[Flag("--lint --dryrun", effects=[DRY_RUN]), Value("--config", READ), Value("--swiftversion")],
        operands=[WRITE],
        examples=[Cleared("swiftformat --lint src")],
    ),
    Program(
        "xcodegen swiftgen sourcery", action=Action.BUILD, help=Help.NEVER, examples=[Cleared("xcodegen generate")]
    ),
    Program(
        "pod carthage tuist",
        verbs=[
            Verbs("trunk/push,delete,deprecate repo/push share", hazard=Hazard.PUBLISHES),
            Verbs("update", Action.ADD_PACKAGE),
            Verbs("build generate", Action.BUILD),
            Verbs("test", Action.TEST),
            Verbs("lib/lint", Action.LINT),
            Verbs("outdated search", Action.READ_ELSEWHERE),
        ],
        manifests="Podfile* *.podspec Cartfile* Package.swift",
        fetches_unasked=True,
        runs_project_scripts=True,
        subcommands=[
            Subcommand(
                "install bootstrap",
                action=Action.INSTALL,
                options=[Flag("--repo-update --verbose --silent --use-xcframeworks"), Value("--platform")],
            )
        ],
        examples=[Cleared("pod install --repo-update"), Blocked("pod trunk push", Hazard.PUBLISHES)],
    ),
    Program(
        "fastlane",
        verbs=[
            Verbs("**/deliver,pilot,supply,upload_to_*", hazard=Hazard.PUBLISHES),
            Verbs("match/nuke", hazard=Hazard.CHANGES_SECRETS_OR_DNS),
            Verbs("scan test tests ios,android,mac/test,tests", Action.TEST),
            Verbs("lanes list", Action.LINT),
        ],
        manifests="Fastfile Pluginfile",
        fetches_unasked=True,
        runs_project_scripts=True,
        takes_subcommand=True,
        examples=[
            Cleared("fastlane ios test"),
            NotCleared("fastlane beta"),
            Blocked("fastlane deliver", Hazard.PUBLISHES),
        ],
    ),
    Program(
        "flutter dart",
        verbs=[
            Verbs("pub/publish", hazard=Hazard.PUBLISHES),
            Verbs("pub/add,remove,upgrade,downgrade,global upgrade install", Action.ADD_PACKAGE),
            Verbs("build compile clean gen-l10n doc", Action.BUILD),
            Verbs("test drive", Action.TEST),
            Verbs("analyze", Action.LINT),
            Verbs("format fix", Action.FORMAT),
            Verbs("run pub/run", Action.RUN),
            Verbs("pub/get", Action.INSTALL),
            Verbs("doctor devices pub/deps", Action.INSPECT),
            Verbs("pub/outdated", Action.READ_ELSEWHERE),
        ],
        manifests="pubspec.*",
        fetches_unasked=True,
        runs_project_scripts=True,
        options_carry_over=True,
        options=[Flag("-v,--verbose --offline --enforce-lockfile")],
        subcommands=[Subcommand("pub,packages", subcommands=[Subcommand("get")])],
        examples=[Cleared("flutter pub get"), Cleared("dart run build_runner build"), NotCleared("dart pub add http")],
    ),
]
