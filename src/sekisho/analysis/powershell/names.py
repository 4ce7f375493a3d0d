"""Aliases, and the one spelling in which PowerShell rules and commands are compared."""

from __future__ import annotations

import re

from sekisho.analysis.powershell.cmdlets import TABLE, Cmdlet, cmdlet
from sekisho.programs.arguments import Command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_ALIASES = """add-content:ac clear-content:clc clear-host:cls,clear clear-item:cli clear-itemproperty:clp
    clear-variable:clv compare-object:compare,diff convert-path:cvpa copy-item:copy,cpi,cp copy-itemproperty:cpp
    enter-pssession:etsn export-alias:epal export-csv:epcsv foreach-object:%,foreach format-custom:fc format-hex:fhx
    format-list:fl format-table:ft format-wide:fw get-alias:gal get-childitem:dir,gci,ls get-ciminstance:gcim
    get-clipboard:gcb get-command:gcm get-content:gc,type,cat get-history:ghy,h,history get-item:gi get-itemproperty:gp
    get-itempropertyvalue:gpv get-job:gjb get-location:gl,pwd get-member:gm get-module:gmo get-process:gps,ps
    get-psdrive:gdr get-service:gsv get-unique:gu get-variable:gv get-wmiobject:gwmi group-object:group
    import-alias:ipal import-csv:ipcsv import-module:ipmo invoke-cimmethod:icim invoke-command:icm
    invoke-expression:iex invoke-history:ihy,r invoke-item:ii invoke-restmethod:irm invoke-webrequest:iwr
    invoke-wmimethod:iwmi measure-object:measure mkdir:md move-item:mi,move,mv move-itemproperty:mp new-alias:nal
    new-item:ni new-module:nmo new-psdrive:ndr,mount new-pssession:nsn new-variable:nv out-host:oh pop-location:popd
    push-location:pushd receive-job:rcjb remove-item:del,erase,rd,ri,rm,rmdir remove-itemproperty:rp remove-job:rjb
    remove-module:rmo remove-psdrive:rdr remove-variable:rv rename-item:ren,rni rename-itemproperty:rnp
    resolve-path:rvpa select-object:select select-string:sls set-alias:sal set-clipboard:scb set-item:si
    set-itemproperty:sp set-location:cd,chdir,sl set-psbreakpoint:sbp set-variable:set,sv sort-object:sort
    start-job:sajb start-process:saps,start start-service:sasv start-sleep:sleep stop-job:spjb stop-process:spps,kill
    stop-service:spsv tee-object:tee wait-job:wjb where-object:?,where write-output:echo,write"""
ALIASES = {alias: name for entry in _ALIASES.split() for name, rest in [entry.split(":")] for alias in rest.split(",")}
# Aliases on Windows, but the system's own programs on Linux and macOS.
UNIX_PROGRAMS = frozenset(
    "ac cat clear compare cp cpp diff kill ls mkdir mount mv ps rm rmdir sleep sort start tee write".split()
)
# Aliases in Windows PowerShell 5.1 only. Later versions start the program of that name.
FORMER_ALIASES = {"curl": "invoke-webrequest", "wget": "invoke-webrequest", "sc": "set-content"}


def resolve(name: str) -> str:
    """A command's name in lower case, without an alias or the name of a built-in module."""
    name = name.lower()
    if name.startswith("microsoft.powershell."):
        return re.sub(r"^microsoft\.powershell\.(?:core|management|utility|security|archive)\\(?=\w+-\w+$)", "", name)
    return ALIASES.get(name, name)


def is_cmdlet(name: str) -> bool:
    """Whether a resolved name is surely or by its looks a cmdlet, as `docker-compose` is not."""
    verbs = """add clear convertfrom convertto copy disable enable enter export format get import install invoke move
        new out publish receive register remove rename restart send set start stop test uninstall unregister update
        wait write"""
    verb, _, noun = name.partition("-")
    return name in TABLE or (noun.isalnum() and verb in verbs.split())


def canonical(words: Sequence[str]) -> list[str]:
    """Lower case, forward slashes, no alias, and a cmdlet's parameters in full, written as long options."""
    if not words:
        return []
    name = resolve(words[0]).replace("\\", "/")
    rest = [word.replace("\\", "/") for word in words[1:]]
    if is_cmdlet(name) or ("*" in name and "-" in name):
        return [name, *_parameters(cmdlet(name), [word.lower() for word in rest])]
    folder, slash, base = name.rpartition("/")
    stem = base.removesuffix(".exe")
    if stem in ALIASES:
        # A deny rule on `rm` looks past the folder and the suffix, and so finds /bin/rm. An allow rule does not.
        spelled = _parameters(cmdlet(ALIASES[stem]), [word.lower() for word in rest])
        return [folder + slash + ALIASES[stem] + base[len(stem) :], *spelled]
    name = name if slash else re.sub(r"\.(?:cmd|bat|com|ps1)$", "", stem)
    # `git branch -D` is not `git branch -d`: short options that the program table lists keep their case.
    rest = [word if word[:1] == "-" and word[1:2] != "-" else word.lower() for word in rest]
    if any(word != word.lower() for word in rest):
        unlisted = set(Command([name, *rest]).unlisted)
        rest = [word.lower() if word in unlisted else word for word in rest]
    return [name, *rest]


def _parameters(spec: Cmdlet, words: list[str]) -> list[str]:
    """Values of positional parameters lose their names and take their own order. All else stays where it is."""
    found: list[str] = []
    slots: list[int] = []
    named: dict[int, str] = {}
    order = [parameter.name for parameter in spec.positions]
    waiting = words[::-1]
    while waiting:
        word = waiting.pop()
        if spec.name == "remove-item" and word in ("-rf", "-fr", "-f", "--recursive"):
            found += ["--recurse"] * ("r" in word) + ["--force"] * ("f" in word)
            continue
        if word[:1] != "-" or not word[1:2].isalpha():
            slots += [len(found)] * (word[:2] != "--")
            found.append(word)
            continue
        spelling, colon, value = word[1:].partition(":")
        parameter = spec.parameter(spelling)
        takes = bool(parameter and parameter.takes_value and (value or waiting))
        if takes and not value:
            value = waiting.pop()
        name = parameter.name if parameter else spelling
        if takes and name in order and order.index(name) not in named:
            named[order.index(name)] = value
            slots.append(len(found))
            found.append("")
        else:
            found.append(f"--{name}={value}" if takes or (colon and value != "true") else f"--{name}")
    values = [found[slot] for slot in slots if found[slot]]
    for position in sorted(named):
        values.insert(position, named[position])
    for slot, value in zip(slots, values, strict=False):
        found[slot] = value
    return found
