"""Tools for documents, diagrams and structured data."""

from __future__ import annotations

import os
import re

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Unsure, Verbs
from sekisho.programs.converting import output_beside, output_last, source, stays_local
from sekisho.programs.examples import Cleared, Denied, NotCleared
from sekisho.programs.model import (
    MAYBE_FILE,
    SHELL_TEXT,
    TEXT,
    WRITES_OPERANDS,
    Flag,
    Help,
    OptionalValue,
    Program,
    Subcommand,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.programs.secrets import Masking
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run

_PDF_ENGINES = "pdflatex xelatex lualatex tectonic typst weasyprint wkhtmltopdf context".split()
_PAGES = [Flag("-q -v"), Value("-f -l -enc -opw -upw")]
_PDF_PASSWORDS = [Masking(options="-opw -upw")]


def _plain_pandoc(part: Part, project: Project) -> None:
    """A format may be a Lua script, and an engine any program."""
    stays_local(part, project)
    command = command_of(part)
    scripts = [name for name in command.all_values("--from", "--to") if "." in name]
    engines = [name for name in command.all_values("--pdf-engine") if name not in _PDF_ENGINES]
    if found := scripts + engines + [word for word in part.sketch[1:2] if word in ("lua", "server")]:
        raise Unsure(f"it runs {found[0]}")


def _qpdf(run: Run) -> None:
    """The output is the last operand, unless the command only reports or replaces its input."""
    command = run.command
    names = run.texts(command.operands)
    if len(names) > 1 or command.has("--empty"):
        run.operands(names[-1:], [WRITE])
        del names[-1:]
    ranges = r"[\dzr,-]+|\." if command.has("--pages") else ""
    run.operands([name.removeprefix("@") for name in names if not re.fullmatch(ranges, name)], [READ])


def _no_argument_file(part: Part, project: Project) -> None:
    """qpdf takes options from `@file`, and also after `--`, which only ends a list of pages."""
    for word in sketches_of(command_of(part).operands):
        if word.startswith(("@", "--")):
            raise Unsure(f"{word} may give it options that are not known")


def _office(run: Run) -> None:
    """Each input is written to the output folder, with the suffix of the new format."""
    command = run.command
    run.operands()
    folder = run.text(command.last_value("--outdir")) or "."
    suffix = run.text(command.last_value("--convert-to")).partition(":")[0]
    if not suffix:
        return
    for name in run.texts(command.operands):
        run.use(WRITE, f"{folder}/{os.path.splitext(os.path.basename(name))[0]}.{suffix}")


def _only_converts(part: Part, project: Project) -> None:
    if not command_of(part).has("--convert-to") or any(re.match(r"[\w.]{2,}:/|vnd\.", word) for word in part.sketch):
        raise Unsure("it may do more than convert a file")


def _no_tex_code(part: Part, project: Project) -> None:
    """With shell escape a document runs commands, and an operand that starts with a backslash is TeX itself."""
    for word in part.sketch[1:]:
        if re.search(r"^\\|(?<!no-)shell-esc|write18|^--?\w*(?:latex|lua)\w*=|^--?[er]$", word):
            raise Unsure(f"{word} lets it run other code")


PROGRAMS = [
    Program(
        "pandoc",
        action=Action.EDIT,
        check=_plain_pandoc,
        options=[
            Flag("""-s,--standalone --toc,--table-of-contents -N,--number-sections -C,--citeproc --no-highlight --mathml
                --listings --quiet --verbose -v,--version --list-input-formats --list-output-formats
                --strip-comments"""),
            Value("""-f,--from,-r,--read -t,--to,-w,--write -V,--variable --wrap --columns --toc-depth --pdf-engine
                --highlight-style --track-changes --markdown-headings --shift-heading-level-by --slide-level --dpi"""),
            OptionalValue("--mathjax --katex --embed-resources --self-contained"),
            Value("-M,--metadata --template -c,--css --resource-path", MAYBE_FILE),
            Value(
                """--reference-doc --metadata-file --bibliography --csl -H,--include-in-header -B,--include-before-body
                -A,--include-after-body""",
                source,
            ),
            Value("-o,--output --extract-media --log", WRITE),
            Value("-F,--filter", SHELL_TEXT, action=Action.OTHER),
            Value("-L,--lua-filter -d,--defaults", READ, action=Action.OTHER),
        ],
        operands=[source],
        examples=[
            Cleared("pandoc docs/guide.md -s --toc --pdf-engine=xelatex -o guide.pdf"),
            NotCleared("pandoc --pdf-engine=./x docs/guide.md -o guide.pdf"),
            NotCleared("pandoc https://a.example -t plain"),
            Denied("pandoc -o notes.txt README.md", by="Edit(notes.txt)"),
        ],
    ),
    Program(
        "xmllint",
        action=Action.EDIT,
        check=stays_local,
        has_word_options=True,
        options=[
            Flag("--format --noout --html --nonet --noblanks --recover --c14n --nowarning --quiet --version"),
            Value("--xpath --encode --pretty"),
            Value("--schema --relaxng --dtdvalid", source),
            Value("-o,--output", WRITE),
        ],
        operands=[source],
        examples=[Cleared("xmllint --noout --schema a.xsd a.xml"), Denied("xmllint .env", by="Read(.env)")],
    ),
    Program(
        "pdftotext",
        action=Action.EDIT,
        handler=output_beside(".txt"),
        has_word_options=True,
        masking=_PDF_PASSWORDS,
        options=[*_PAGES, Flag("-layout -raw -nopgbrk -bbox -bbox-layout -tsv"), Value("-r -x -y -W -H -eol")],
        examples=[Cleared("pdftotext -layout -f 1 -l 3 a.pdf -"), Denied("pdftotext notes.pdf", by="Edit(notes.txt)")],
    ),
    Program(
        "pdfinfo pdffonts",
        action=Action.INSPECT,
        has_word_options=True,
        masking=_PDF_PASSWORDS,
        options=[*_PAGES, Flag("-box -meta -isodates -dests -url")],
        operands=[READ],
        examples=[Cleared("pdfinfo a.pdf")],
    ),
    Program(
        "pdftoppm pdftocairo pdfimages pdfseparate pdftohtml",
        action=Action.EDIT,
        has_word_options=True,
        masking=_PDF_PASSWORDS,
        options=[
            *_PAGES,
            Flag("-png -jpeg -tiff -svg -gray -mono -singlefile -cropbox -transp -list -all -j -stdout -xml -noframes"),
            Value("-r -rx -ry -x -y -W -H -scale-to -scale-to-x -scale-to-y -jpegopt"),
        ],
        operands=[READ, WRITE],
        examples=[Cleared("pdftoppm -png -r 150 a.pdf page"), NotCleared("pdftocairo -print a.pdf")],
    ),
    Program("pdfunite", action=Action.EDIT, handler=output_last, examples=[Cleared("pdfunite a.pdf b.pdf all.pdf")]),
    Program(
        "qpdf",
        action=Action.EDIT,
        check=_no_argument_file,
        handler=_qpdf,
        options=[
            Flag("--check --show-npages --show-pages --empty --pages --linearize --decrypt --qdf --no-warn"),
            Flag("--replace-input", effects=[WRITES_OPERANDS]),
            OptionalValue("""--json --rotate --split-pages --password --object-streams --compress-streams --stream-data
                --flatten-annotations"""),
        ],
        examples=[
            Cleared("qpdf --empty --pages a.pdf 1-3 b.pdf -- all.pdf"),
            Denied("qpdf a.pdf notes.txt", by="Edit(notes.txt)"),
        ],
    ),
    Program(
        "ocrmypdf tesseract weasyprint wkhtmltopdf",
        action=Action.EDIT,
        check=stays_local,
        help=Help.NEVER,
        options=[
            Flag("--deskew --force-ocr --skip-text --rotate-pages --list-langs -q,--quiet --version"),
            Value("-l,--language --psm --oem --dpi --optimize --page-size"),
        ],
        operands=[source, WRITE],
        examples=[Cleared("tesseract a.png stdout -l eng"), NotCleared("weasyprint https://a.example a.pdf")],
    ),
    Program(
        "soffice,libreoffice",
        action=Action.EDIT,
        check=_only_converts,
        handler=_office,
        help=Help.NEVER,
        has_word_options=True,
        options=[Flag("--headless --norestore --nologo --invisible"), Value("--convert-to --outdir")],
        operands=[source],
        examples=[
            Cleared("soffice --headless --convert-to pdf a.docx"),
            NotCleared("soffice --headless macro:///Standard.Module1.Main"),
            Denied("soffice --convert-to txt:Text notes.docx", by="Edit(notes.txt)"),
        ],
    ),
    Program(
        "pdflatex xelatex lualatex latex latexmk bibtex biber makeindex tectonic",
        action=Action.BUILD,
        check=_no_tex_code,
        help=Help.NEVER,
        has_word_options=True,
        options=[Value("-interaction -jobname"), Value("-output-directory,-outdir", WRITE)],
        examples=[Cleared("latexmk -pdf paper.tex"), NotCleared("pdflatex -shell-escape paper.tex")],
    ),
    Program(
        "typst",
        help=Help.NEVER,
        options_carry_over=True,
        options=[Value("--input -f,--format --ppi --pages"), Value("--root --font-path", MAYBE_FILE)],
        subcommands=[
            Subcommand("compile,c watch,w", action=Action.BUILD, operands=[READ, WRITE]),
            Subcommand("query fonts", action=Action.INSPECT, operands=[READ, TEXT]),
        ],
        examples=[Cleared("typst compile a.typ a.pdf"), NotCleared("typst update")],
    ),
    Program(
        "dot neato fdp sfdp circo twopi",
        action=Action.EDIT,
        options=[Flag("-V -v -q"), Value("-T -K"), Value("-G -N -E", MAYBE_FILE), Value("-o", WRITE)],
        operands=[READ],
        examples=[Cleared("dot -Tsvg a.dot -o a.svg"), Denied("dot -Tpng -onotes.txt a.dot", by="Edit(notes.txt)")],
    ),
    Program(
        "mmdc",
        action=Action.EDIT,
        package="@mermaid-js/mermaid-cli",
        help=Help.NEVER,
        options=[
            Flag("-q,--quiet -f,--pdfFit -V,--version"),
            Value("-t,--theme -w,--width -H,--height -b,--backgroundColor -s,--scale -e,--outputFormat"),
            Value("-i,--input -c,--configFile -C,--cssFile", READ),
            Value("-p,--puppeteerConfigFile", READ, action=Action.OTHER),  # It names the browser to start.
            Value("-o,--output", WRITE),
        ],
        examples=[Cleared("mmdc -i a.mmd -o a.svg -b transparent")],
    ),
    Program(
        "d2",
        action=Action.EDIT,
        handler=output_beside(".svg"),
        help=Help.NEVER,
        options=[Flag("-s,--sketch"), Value("-t,--theme --pad --scale")],
        verbs=[Verbs("play", Action.OTHER)],
        examples=[Cleared("d2 a.d2 a.svg"), NotCleared("d2 play a.d2")],
    ),
    Program(
        "plantuml asciidoctor rst2html marp",
        action=Action.BUILD,
        help=Help.NEVER,
        options=[Value("-o,--output,--out-file", WRITE), Flag("-s,--server", action=Action.OTHER)],
        examples=[Cleared("asciidoctor docs/guide.adoc")],
    ),
    Program(
        "csvlook csvstat csvcut csvgrep csvsort csvjson in2csv",
        action=Action.INSPECT,
        options=[
            Flag("-n,--names -t,--tabs -H,--no-header-row -I,--no-inference --count"),
            Value("-c,--columns -C,--not-columns -d,--delimiter -e,--encoding -m,--match --regex --sheet --max-rows"),
        ],
        operands=[READ],
        examples=[Cleared("csvcut -c 1,2 a.csv"), Denied("csvlook .env", by="Read(.env)")],
    ),
    Program(
        "msgfmt msgmerge msgattrib msgcat xgettext",
        action=Action.BUILD,
        options=[Value("-o,--output-file,--output", WRITE)],
        examples=[Cleared("msgfmt --check -o ja.mo ja.po")],
    ),
]
