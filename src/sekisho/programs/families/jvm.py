"""The tools of Java, Kotlin, Scala, Clojure and Android."""

from __future__ import annotations

import re

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Hazard, Unsure, Verbs
from sekisho.programs.examples import Blocked, Cleared, Denied, LeftAlone, NeedsNoRule, NotCleared
from sekisho.programs.model import (
    DIRECTORY,
    DRY_RUN,
    ENDS_OPTIONS,
    MAYBE_FILE,
    PRINTS_VERSION,
    SHELL_WORDS,
    WRITES_OPERANDS,
    Flag,
    Help,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.name_hints import words_of
from sekisho.programs.outputs import command_of
from sekisho.programs.values import task_name
from sekisho.syntax.words import sketches_of, word_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run

_MAVEN_PHASES = """clean validate initialize generate-sources process-resources compile test-compile test package
    integration-test verify site""".split()
# Maven downloads any plugin whose goal is named, so only the goals of well-known ones are routine.
_MAVEN_GOALS = """dependency:tree dependency:list dependency:analyze dependency:resolve dependency:go-offline
    dependency:sources dependency:build-classpath dependency:copy-dependencies help:effective-pom help:active-profiles
    help:describe compiler:compile surefire:test failsafe:integration-test failsafe:verify jacoco:report jacoco:check
    javadoc:javadoc checkstyle:check spotless:check spotless:apply spotbugs:check pmd:check enforcer:enforce fmt:check
    fmt:format formatter:format ktlint:check ktlint:format license:check spring-javaformat:apply spring-boot:run
    quarkus:dev versions:display-dependency-updates versions:display-plugin-updates""".split()
_FAR_REACHING = "publish deploy release upload push migrate flyway liquibase drop destroy sonar jib".split()
_SBT_TASKS = r"""(?x) \+? (?:[\w-]+\s*/\s*)*
    (?: clean | compile | doc | package | assembly | coverage\w* | scalafmt\w* | scalafix\w* | dependencyTree | evicted
      | test | projects | tasks | run | test(?:Only|Quick) (?:\s.*)? | [\w.*]+(?:Spec|Test|Suite)\*? )"""


def _gradle(run: Run) -> None:
    """`:lib:publish` is the task `publish` of one project."""
    run.operands()
    tasks = [text.rpartition(":")[2] for text in run.texts(run.command.operands) if ":" in text]
    run.command.operands += map(word_from, tasks)


def _misleading_names(part: Part, project: Project) -> Action | None:
    """`publishToMavenLocal` only fills a cache on this machine, and `spotlessApply` only formats."""
    tasks = sketches_of(command_of(part).operands)
    published = [task for task in tasks if "publish" in task.lower()]
    if published and all(task.endswith("ToMavenLocal") for task in published):
        return Action.OTHER
    is_routine = all(
        re.fullmatch(r"(?:[\w:-]*:)?(?:spotless\w*|ktlint\w*|detekt|check|build|test|compile\w+)", task)
        for task in tasks
    )
    return Action.FORMAT if is_routine and "spotlessApply" in tasks else None


def _whole_task_names(part: Part, project: Project) -> None:
    """Gradle lets each word of a task's name be cut short, so `pTS` runs `publishToSonatype`."""
    for task in sketches_of(command_of(part).operands):
        for word in words_of(task.rpartition(":")[2]):
            if whole := next((one for one in _FAR_REACHING if one.startswith(word) and one != word), None):
                raise Unsure(f"{task} may be short for a task with `{whole}` in its name")


def _known_goals(part: Part, project: Project) -> None:
    for goal in sketches_of(command_of(part).operands):
        if goal not in _MAVEN_PHASES and goal not in _MAVEN_GOALS:
            raise Unsure(f"the goal {goal} may do more than build the project")


def _known_sbt_tasks(part: Part, project: Project) -> None:
    """An argument is any number of sbt's commands, among which `eval` and `set` run Scala."""
    tasks = [task.strip() for word in sketches_of(command_of(part).operands) for task in word.split(";")]
    if not tasks:
        raise Unsure("it takes its commands from its input")
    for task in filter(None, tasks):
        if not re.fullmatch(_SBT_TASKS, task):
            raise Unsure(f"the task {task} may do more than build the project")


PROGRAMS = [
    Program(
        "gradle,gradlew",
        action=Action.RUN_TASK,
        verbs=[
            Verbs("**/publish*,closeandrelease*,uploadarchives,jib", hazard=Hazard.PUBLISHES),
            Verbs("**/flywayclean,dropall,liquibasedropall", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("**/flyway*,liquibase*", Action.MIGRATE),
            Verbs("**/pub*,sonar*", Action.OTHER),
        ],
        refine=_misleading_names,
        check=_whole_task_names,
        manifests="*.gradle *.gradle.kts gradle*.properties *.versions.toml",
        fetches_unasked=True,
        runs_project_scripts=True,
        handler=_gradle,
        options=[
            Flag("""-q,--quiet -i,--info -s,--stacktrace --no-daemon --offline --continue --parallel --rerun-tasks
                --build-cache --no-build-cache --refresh-dependencies -m,--dry-run"""),
            Value("""-x,--exclude-task -P -D --tests --task --console --warning-mode --max-workers --configuration
                --dependency --args"""),
            Value("-p,--project-dir", DIRECTORY),
            Flag("--scan", action=Action.OTHER),
            Value("-I,--init-script --gradle-distribution-url", action=Action.OTHER),
        ],
        operands=[task_name],
        examples=[
            Denied("gradle :lib:publish", by="Bash(gradle publish *)"),
            LeftAlone("./gradlew build", by="Edit(build/**)"),
            Cleared("gradle :app:test --tests '*UserTest' --console plain"),
            Cleared("gradle spotlessApply check"),
            NotCleared("gradle publishToMavenLocal"),
            Blocked("gradle flywayClean", Hazard.DESTROYS_DATABASE),
        ],
    ),
    Program(
        "mvn,mvnw,mvnd",
        action=Action.RUN_TASK,
        verbs=[
            Verbs("**/deploy,*:deploy*,release:perform,jib:build,*:publish", hazard=Hazard.PUBLISHES),
            Verbs("**/flyway:clean,liquibase:dropall", hazard=Hazard.DESTROYS_DATABASE),
            Verbs("**/flyway:*,liquibase:*", Action.MIGRATE),
            Verbs("**/test,verify,integration-test,surefire:test", Action.TEST),
            Verbs("**/*:apply,*:format", Action.FORMAT),
            Verbs("**/spring-boot:run,quarkus:dev", Action.SERVE),
            Verbs("*", Action.BUILD),
        ],
        check=_known_goals,
        manifests="pom.xml extensions.xml",
        fetches_unasked=True,
        runs_project_scripts=True,
        options=[
            Flag("""-am,--also-make -amd -q,--quiet -B,--batch-mode -o,--offline -U -X -e -N -ntp,--no-transfer-progress
                -fae,--fail-at-end -ff -fn -nsu"""),
            Value("-pl,--projects -rf,--resume-from -P -D -T"),
            Value("-f,--file", READ),
            Value("-s,--settings -gs", READ, action=Action.OTHER),  # It names the repositories to fetch from.
            Value("-l,--log-file", WRITE),
        ],
        operands=[task_name],
        examples=[
            Denied("mvn -s .env test", by="Read(.env)"),
            Cleared("mvn -q -pl core -am clean package -DskipTests"),
            NotCleared("mvn install"),
            Cleared("mvn dependency:tree"),
            NotCleared("mvn spotless:check a.example:plugin:1:run"),
            Blocked("mvn clean deploy", Hazard.PUBLISHES),
        ],
    ),
    Program(
        "sbt,sbtn",
        action=Action.BUILD,
        verbs=[
            Verbs("**/*publish,*publishsigned,ci-release", hazard=Hazard.PUBLISHES),
            Verbs("**/*test*", Action.TEST),
        ],
        check=_known_sbt_tasks,
        manifests="*.sbt",
        fetches_unasked=True,
        runs_project_scripts=True,
        has_word_options=True,
        options=[Flag("-batch -client -no-colors"), Value("-mem")],
        operands=[task_name],
        examples=[Cleared("sbt 'core/testOnly *UserSpec'"), NotCleared("sbt 'test; eval 1'")],
    ),
    Program(
        "ant",
        action=Action.RUN_TASK,
        manifests="ivy.xml build.xml",
        fetches_unasked=True,
        runs_project_scripts=True,
        has_word_options=True,
        options=[Value("-f,-file,-buildfile -lib", READ, action=Action.OTHER)],
        operands=[task_name],
        examples=[Cleared("ant test")],
    ),
    Program(
        "lein mill",
        verbs=[
            Verbs("deploy release *.publish", hazard=Hazard.PUBLISHES),
            Verbs("test *.test", Action.TEST),
            Verbs("compile *.compile check clean jar uberjar *.assembly", Action.BUILD),
        ],
        manifests="project.clj build.sc build.mill*",
        fetches_unasked=True,
        runs_project_scripts=True,
        takes_subcommand=True,
        examples=[Cleared("lein test"), Blocked("lein deploy clojars", Hazard.PUBLISHES)],
    ),
    Program(
        "java",
        action=Action.RUN,
        runs_any_code=True,
        options_come_first=True,
        has_word_options=True,
        options=[
            Value("-cp,-classpath,--class-path -p,--module-path", MAYBE_FILE),
            Flag("-version", effects=[PRINTS_VERSION]),
            Value("-jar", READ, effects=[ENDS_OPTIONS]),
        ],
        examples=[NeedsNoRule("java -version"), Cleared("java -jar target/app.jar"), NotCleared("java -jar ../a.jar")],
    ),
    Program(
        "kotlinc scalac javadoc",
        action=Action.BUILD,
        help=Help.NEVER,
        verbs=[Verbs("$", Action.OTHER)],  # With no file, kotlinc runs its input.
        has_word_options=True,
        options=[
            Flag("-include-runtime"),
            Value("-cp,-classpath", MAYBE_FILE),
            Value("-d", WRITE),
            Value("-script -e,-expression -doclet", MAYBE_FILE, action=Action.OTHER),
        ],
        examples=[Cleared("kotlinc Main.kt -d main.jar"), NotCleared("kotlinc -script a.kts")],
    ),
    Program(
        "javap jdeps jps",
        action=Action.INSPECT,
        has_word_options=True,
        options=[
            Flag("-c -p,-private -public -protected -s -l -v,-verbose -constants"),
            Value("-cp,-classpath,--class-path", MAYBE_FILE),
        ],
        examples=[Cleared("javap -p -cp target/classes app.Main")],
    ),
    Program(
        "jar",
        has_dashless_cluster=True,
        cluster_values_follow=True,
        options=[Flag("-t,--list", action=Action.INSPECT), Flag("-v,--verbose"), Value("-f,--file", MAYBE_FILE)],
        examples=[Cleared("jar tf target/app.jar"), NotCleared("jar xf target/app.jar")],
    ),
    Program(
        "ktlint google-java-format",
        action=Action.LINT,
        verbs=[Verbs("installgit*", Action.OTHER)],
        help=Help.NEVER,
        options=[Flag("-F,--format -i,--replace", effects=[WRITES_OPERANDS])],
        operands=[READ],
        examples=[Denied("ktlint -F notes.txt", by="Edit(notes.txt)"), NotCleared("ktlint installGitPreCommitHook")],
    ),
    Program(
        "ktfmt scalafmt cljfmt",
        action=Action.FORMAT,
        help=Help.NEVER,
        options=[Flag("-n,--dry-run --test --check", effects=[DRY_RUN])],
        operands=[WRITE],
        examples=[Cleared("scalafmt --test")],
    ),
    Program(
        "detekt checkstyle pmd spotbugs clj-kondo",
        action=Action.LINT,
        help=Help.NEVER,
        options=[Flag("--auto-correct", action=Action.FORMAT)],
        examples=[Cleared("detekt --input src")],
    ),
    Program(
        "adb",
        verbs=[Verbs("devices version get-state", Action.INSPECT)],
        help=Help.NEVER,
        options_carry_over=True,
        options=[Flag("-d -e -l"), Value("-s")],
        subcommands=[
            Subcommand("shell exec-out", runs_any_code=True, runs_remotely=True, operands=[SHELL_WORDS]),
            Subcommand("logcat", action=Action.INSPECT, options=[Flag("-d -s"), Value("-t -v -b -e --pid")]),
        ],
        examples=[Cleared("adb devices -l"), Denied("adb -s one shell rm a", by="Bash(rm *)")],
    ),
]
