"""What cmdlets do with their parameters. An entry is `"traits | parameters"`, in lower case.

Traits: `reads` (read-only), `edits` (acceptEdits takes it), `blocks` (runs its script blocks at once), `passes` (puts
out some of its input), `text` (puts out plain strings), `piped` (takes paths from the pipeline), `rest` (its last
position takes all further arguments), `literal` (has -LiteralPath as well as -Path).

A parameter is `name,alias`, with `=role` if it takes a value. Those with `@` can be given by position, in that order.
A role is what is done to a file (see `model`), `host`, or `variable` for the name of one that is set.

Cmdlets that read CSV lack `reads`: a `#TYPE` line gives the rows a .NET type's properties, some of which run code.
"""

from __future__ import annotations

_SELECT = "filter= include= exclude="
_SURE = "whatif,wi confirm,cf"
_CONTENT = (
    f"edits piped literal | @path=write @value= {_SELECT} {_SURE} passthru force nonewline encoding= asbytestream"
)
_FORMAT = "reads blocks text | @property= groupby= view= showerror displayerror force expand= inputobject="
_CSV = "useculture includetypeinformation,iti notypeinformation,nti quotefields,qf= usequotes,uq= noheader"
_LOCATION = "reads literal | @path= passthru"
_WEB = """| @uri=host outfile=write infile=read method= body= headers= contenttype= form= useragent= usebasicparsing
    connectiontimeoutseconds,timeoutsec= maximumredirection= proxy=host credential= skipcertificatecheck passthru
    skiphttperrorcheck usedefaultcredentials sessionvariable,sv=variable websession= authentication= token="""
_COMPARISONS = " ".join(
    f"{name},i{name} c{name}"
    for name in "eq ne gt lt ge le like notlike match notmatch contains notcontains in notin".split()
)
_COMMON = """erroraction,ea= warningaction,wa= informationaction,infa= progressaction,proga= verbose,vb debug,db
    outbuffer,ob= errorvariable,ev=variable warningvariable,wv=variable informationvariable,iv=variable
    outvariable,ov=variable pipelinevariable,pv=variable"""

TABLE = {
    "get-childitem": f"""reads piped literal | @path=list @{_SELECT} recurse,s,r depth= force name attributes=
        followsymlink directory,ad file,af hidden,ah,h readonly,ar system,as""",
    "get-item": f"reads piped literal | @path=list {_SELECT} force",
    "get-itemproperty": f"reads piped literal | @path=list @name,psproperty= {_SELECT}",
    "get-content": f"""reads piped literal text | @path=read {_SELECT} readcount= totalcount,first,head= tail,last=
        force delimiter= wait raw encoding= asbytestream""",
    "select-string": """reads literal text | @pattern= @path=read inputobject= culture= raw simplematch casesensitive
        quiet list noemphasis include= exclude= notmatch allmatches encoding= context=""",
    "get-filehash": "reads piped literal | @path=read @algorithm=",
    "format-hex": "reads piped literal | @path=read encoding= count= offset= raw",
    "import-csv": "piped literal | @path=read @delimiter= useculture header= encoding=",
    "test-path": f"reads piped literal text | @path=probe {_SELECT} pathtype,type= isvalid olderthan= newerthan=",
    "resolve-path": "reads piped literal | @path=list relative force",
    "convert-path": "reads piped literal text | @path=list force",
    "split-path": "reads text | @path= qualifier noqualifier parent leaf leafbase extension isabsolute",
    "join-path": "reads rest text | @path,pspath= @childpath= @additionalchildpath=",
    "get-location": "reads |",
    "set-location": _LOCATION,
    "push-location": _LOCATION,
    "pop-location": "reads | passthru",
    "set-content": _CONTENT,
    "add-content": _CONTENT,
    "clear-content": f"edits piped literal | @path=write {_SELECT} {_SURE} force",
    "remove-item": f"edits piped literal | @path=remove {_SELECT} {_SURE} recurse force",
    "new-item": f"edits piped | @path= name= itemtype,type= value,target= {_SURE} force",
    "mkdir": f"edits piped | @path= name= value= {_SURE} force",
    "copy-item": f"edits piped literal | @path=read @destination= {_SELECT} {_SURE} force recurse passthru",
    "move-item": f"edits piped literal | @path=read @destination= {_SELECT} {_SURE} force passthru",
    "rename-item": f"edits piped literal | @path=read @newname= {_SURE} force passthru",
    "out-file": f"""edits literal | @path,filepath=write @encoding= {_SURE} append force noclobber,nooverwrite width=
        nonewline inputobject=""",
    "tee-object": "edits literal passes | @path,filepath=write inputobject= append encoding= variable=variable",
    "export-csv": f"""literal | @path=write @delimiter= {_CSV} {_SURE} inputobject= force noclobber,nooverwrite
        encoding= append""",
    "export-clixml": f"literal | @path=write {_SURE} depth= inputobject= force noclobber,nooverwrite encoding=",
    "import-clixml": "piped literal | @path=read includetotalcount skip= first=",
    "set-item": f"piped literal | @path=write @value= {_SELECT} {_SURE} force passthru",
    "clear-item": f"piped literal | @path=write {_SELECT} {_SURE} force",
    "set-itemproperty": f"piped literal | @path=write @name,psproperty= @value= {_SELECT} {_SURE} force passthru",
    "invoke-item": f"piped literal | @path=read {_SELECT} {_SURE}",
    "compress-archive": f"""piped literal | @path=read @destinationpath=write {_SURE} compressionlevel= update force
        passthru""",
    "expand-archive": f"piped literal | @path=read @destinationpath=write {_SURE} force passthru",
    "invoke-webrequest": _WEB,
    "invoke-restmethod": _WEB,
    "invoke-expression": "| @command=",
    "start-process": f"""| @filepath,pspath,path= @argumentlist,args= workingdirectory= nonewwindow,nnw passthru verb=
        redirectstandarderror,rse=write redirectstandardinput,rsi=read redirectstandardoutput,rso=write windowstyle=
        wait usenewenvironment environment= credential,runas= loaduserprofile,lup {_SURE}""",
    "stop-process": f"| @id= name,processname= inputobject= passthru force {_SURE}",
    "set-alias": f"| @name= @value= description= option= passthru scope= force {_SURE}",
    "new-alias": f"| @name= @value= description= option= passthru scope= force {_SURE}",
    "foreach-object": "reads blocks rest | @process= begin= end= inputobject= membername=",
    "where-object": f"reads blocks passes | @property,filterscript= @value= inputobject= {_COMPARISONS} is isnot not",
    "select-object": """reads blocks passes | @property= inputobject= excludeproperty= expandproperty= unique
        caseinsensitive last= first= skip= skiplast= wait index= skipindex=""",
    "sort-object": """reads blocks passes | @property= stable descending unique top= bottom= inputobject= culture=
        casesensitive""",
    "group-object": "reads blocks | @property= noelement ashashtable,aht asstring inputobject= culture= casesensitive",
    "measure-object": """reads blocks | @property= inputobject= standarddeviation sum allstats average maximum minimum
        line word character ignorewhitespace""",
    "compare-object": """reads blocks | @referenceobject= @differenceobject= syncwindow= property= excludedifferent
        includeequal passthru culture= casesensitive""",
    "get-unique": "reads passes | inputobject= asstring ontype caseinsensitive",
    "join-string": """reads blocks text | @property= @separator= outputprefix,op= outputsuffix,os= singlequote
        doublequote formatstring= useculture inputobject=""",
    "format-table": f"{_FORMAT} autosize repeatheader hidetableheaders wrap",
    "format-list": _FORMAT,
    "format-wide": f"{_FORMAT} autosize column=",
    "out-string": "reads text | stream width= nonewline inputobject=",
    "out-null": "reads | inputobject=",
    "out-host": "reads | inputobject=",
    "write-output": "reads rest | @inputobject= noenumerate",
    "write-host": "reads rest | @object,msg,message= nonewline separator= foregroundcolor= backgroundcolor=",
    "write-warning": "reads | @message,msg=",
    "write-verbose": "reads | @message,msg=",
    "write-error": "reads | @message,msg=",
    "convertto-json": "reads text | @inputobject= depth= compress enumsasstrings asarray escapehandling=",
    "convertfrom-json": "reads | @inputobject= ashashtable depth= noenumerate",
    "convertto-csv": f"reads text | @inputobject= @delimiter= {_CSV}",
    "convertfrom-csv": "| @inputobject= @delimiter= useculture header=",
    "get-date": "reads text | @date= year= month= day= hour= minute= second= uformat= format= asutc",
    "get-member": "reads | @name= inputobject= membertype,type= static force",
    "get-command": "reads | @name= verb= noun= commandtype,type= totalcount= syntax all",
    "start-sleep": "reads | @seconds= milliseconds,ms=",
    "clear-host": "reads |",
}


class Parameter:
    __slots__ = ("name", "names", "takes_value", "role", "literal")

    def __init__(self, notation: str, literal: bool = False) -> None:
        names, sign, self.role = notation.lstrip("@").partition("=")
        self.names = names.split(",")
        self.name = "path" if literal else self.names[0]
        self.takes_value = bool(sign)
        self.literal = literal


class Cmdlet:
    __slots__ = ("name", "traits", "parameters", "positions")

    def __init__(self, name: str, entry: str) -> None:
        traits, _, notations = entry.partition("|")
        self.name = name
        self.traits = frozenset(traits.split())
        self.parameters = [Parameter(notation) for notation in notations.split()]
        self.positions = [Parameter(notation) for notation in notations.split() if notation[0] == "@"]
        if "literal" in self.traits:
            role = next(parameter.role for parameter in self.positions if parameter.name == "path")
            self.parameters.append(Parameter(f"literalpath,pspath,lp={role}", literal=True))

    def parameter(self, spelling: str) -> Parameter | None:
        """The parameter with this name, alias or abbreviation. The cmdlet's own come before the common ones."""
        spelling = spelling.lower()
        for parameter in self.parameters + _COMMON_PARAMETERS:
            if spelling in parameter.names:
                return parameter
        for group in (self.parameters, _COMMON_PARAMETERS):
            if found := [one for one in group if any(name.startswith(spelling) for name in one.names)]:
                return found[0] if len(found) == 1 else None
        return None


_COMMON_PARAMETERS = [Parameter(notation) for notation in _COMMON.split()]
_read: dict[str, Cmdlet] = {}


def cmdlet(name: str) -> Cmdlet:
    """A name that the table lacks gets the common parameters only."""
    if name not in TABLE:
        return Cmdlet(name, "")
    return _read.get(name) or _read.setdefault(name, Cmdlet(name, TABLE[name]))
