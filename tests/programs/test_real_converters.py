"""Document and media tools are run for real: each file that one changes is reported as written."""

import os
import shlex
import shutil

import pytest
from programs.harness import confined, needs, parts_of

from sekisho.effects.files import CHANGES

MAKERS = {
    "a.png": "magick -size 32x32 xc:red a.png",
    "b.png": "magick -size 32x32 xc:blue b.png",
    "a.pdf": "magick -size 32x32 xc:red xc:blue a.pdf",
    "a.mkv": "ffmpeg -nostdin -f lavfi -i testsrc=duration=0.2:size=32x32 a.mkv",
    "a.md": "echo '# Title' > a.md",
    "a.dot": "echo 'digraph { a -> b }' > a.dot",
}
COMMANDS = [
    "ffmpeg -y -i a.mkv -an -vf fps=5,scale=16:-1 out.gif",
    "ffmpeg -i a.mkv -c:v copy one.mkv -frames:v 1 -update 1 two.png",
    "ffmpeg -i a.mkv file:out.mkv -hide_banner",
    "magick a.png -resize 50% +repage -quality 85 out.jpg",
    "magick a.png ( b.png -flip ) -append png:out.bin",
    "magick a.png -write middle.png -negate out.png",
    "magick a.png -strip info:out.txt",
    "mogrify -path docs -resize 8x8 a.png",
    "magick mogrify -resize 8x8 a.png b.png",
    "mogrify -format jpg a.png",
    "composite -gravity center a.png b.png out.png",
    "exiftool -Artist=me a.png",
    "exiftool -overwrite_original -Artist=me a.png",
    "pandoc a.md -s --toc -M title=x -o out.html",
    "pdftotext -layout a.pdf",
    "pdftotext -f 1 -l 1 a.pdf out.txt",
    "pdfunite a.pdf a.pdf out.pdf",
    "qpdf --linearize a.pdf out.pdf",
    "qpdf --empty --pages a.pdf 1 a.pdf z -- out.pdf",
    "qpdf a.pdf --pages . 1 -- 1",
    "qpdf --replace-input --rotate=90 a.pdf",
    "dot -Tsvg a.dot -oout.svg",
]


def contents(folder):
    return {str(path): (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_file_that_a_converter_changes_is_reported(project, command):
    argv = command.split()
    makers = [MAKERS[word] for word in dict.fromkeys(argv) if word in MAKERS]
    needs(argv[0], *(maker.split()[0] for maker in makers))
    project.env["PATH"] = os.path.dirname(shutil.which(argv[0])) + ":" + os.environ["PATH"]
    confined(project, "\n".join(makers), project.app)
    before = contents(project.app)
    [part] = parts_of(project.gate(), argv)
    confined(project, f"{shlex.join(argv)} </dev/null", project.app)
    changed = {path for path, _ in contents(project.app).items() - before.items()}
    assert changed
    assert changed <= {file.path for file in part.files if file.access in CHANGES}
