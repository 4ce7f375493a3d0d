"""Tools for images, sound and video."""

from __future__ import annotations

import os
import re

from sekisho.effects.files import READ, WRITE
from sekisho.programs.actions import Action, Unsure
from sekisho.programs.converting import output_last, source, stays_local, target
from sekisho.programs.examples import Cleared, Denied, LeftAlone, NotCleared
from sekisho.programs.model import (
    DRY_RUN,
    MAYBE_FILE,
    WRITES_OPERANDS,
    Flag,
    Help,
    OptionalValue,
    Program,
    TwoValues,
    Value,
)
from sekisho.programs.outputs import command_of
from sekisho.syntax.words import sketches_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from sekisho.effects.parts import Part
    from sekisho.programs.project import Project
    from sekisho.programs.run import Run

_FFMPEG_FLAGS = """y n an vn sn dn shortest hide_banner nostdin nostats stats re copyts version formats codecs encoders
    decoders filters pix_fmts hwaccels show_format show_streams show_chapters show_frames show_packets show_error
    count_frames count_packets pretty sexagesimal""".split()
_FFMPEG_VALUES = """i f c codec vcodec acodec b ab q qscale crf preset tune profile level pix_fmt r s t to ss sseof ar
    ac aspect map map_metadata metadata movflags frames vframes framerate loop stream_loop g threads v loglevel vsync
    fps_mode maxrate minrate bufsize tag update start_number pattern_type quality compression_level lossless deadline
    cpu-used row-mt avoid_negative_ts sample_fmt itsoffset vf af filter filter_complex lavfi show_entries select_streams
    of print_format output_format""".split()
# The filters that open no file, load no plugin and listen on no port.
_FFMPEG_FILTERS = """scale crop pad fps format setpts asetpts setsar setdar trim atrim split asplit concat overlay
    palettegen paletteuse transpose rotate hflip vflip hstack vstack tile select thumbnail fade afade xfade volume
    volumedetect loudnorm atempo aresample amix amerge apad adelay pan highpass lowpass silencedetect silenceremove eq
    hue boxblur gblur unsharp drawbox reverse areverse null anull color testsrc sine anullsrc""".split()
_FFMPEG_FORMATS = """mp4 mov matroska webm gif apng webp image2 image2pipe rawvideo mp3 wav flac ogg opus adts s16le
    f32le srt null""".split()
_EXIFTOOL_ARGUMENT = r"""(?x) -(?: [ajmnqsPT] | [gGs]\d? | json | csv | ver | overwrite_original )
    | (?i: -(?:\w+:)? (?: all | gps\w* | image\w+ | \w*date(?:s|time\w*)? | make | model | lens\w* | iso | artist
        | author | copyright | title | description | comment | keywords | orientation | duration | software
        | mimetype | file(?:size|type) ) (?:[+-]?=.*)? )"""


def _ffmpeg_arguments(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each option without its stream specifier, with its value. An operand has the name ""."""
    remaining = iter(words)
    for word in remaining:
        if word.startswith("-") and word != "-":
            name = word[1:].partition(":")[0]
            yield name, "" if name in _FFMPEG_FLAGS else next(remaining, "")
        else:
            yield "", word


def _ffmpeg(run: Run) -> None:
    """The operands of ffmpeg are its outputs, and that of ffprobe is its input."""
    operand = target if run.command.key == "ffmpeg" else source
    for name, value in _ffmpeg_arguments(run.texts(run.command.operands)):
        if name in ("i", ""):
            run.use(source if name else operand, value.removeprefix("file:"))
        elif name not in _FFMPEG_VALUES and value:
            run.use(MAYBE_FILE, value)


def _plain_conversion(part: Part, project: Project) -> None:
    for name, value in _ffmpeg_arguments(part.sketch[1:]):
        if name and name not in _FFMPEG_FLAGS and name not in _FFMPEG_VALUES:
            raise Unsure(f"the option -{name} may do more than convert a file")
        if name in ("i", "") and re.match(r"[\w+,]{2,}:", value):
            raise Unsure(f"{value} is not a plain file")
        if name == "f" and value not in _FFMPEG_FORMATS:
            raise Unsure(f"the format {value} may record a device or open other files")
        if name in ("vf", "af", "filter", "filter_complex", "lavfi"):
            _plain_filters(value)


def _plain_filters(graph: str) -> None:
    without_labels = re.sub(r"\\.|'[^']*'|\[[\w:]*\]", "", graph)
    for step in re.split("[,;]", without_labels):
        name = step.partition("=")[0].strip()
        if name not in _FFMPEG_FILTERS:
            raise Unsure(f"the filter {name} may open other files")


def _image_file(text: str) -> str:
    """A name without the `png:` before it or the `[0]` after it."""
    return re.sub(r"^\w{2,}:(?!//)|\[[^]]*\]$", "", text)


def _image_magick(run: Run) -> None:
    """The last operand is the output, except to `identify`, and to `mogrify`, which rewrites every one."""
    tool, texts = run.command.key, run.texts(run.command.operands)
    if tool == "magick" and texts[:1] in (["identify"], ["mogrify"], ["convert"], ["montage"], ["compare"]):
        tool = texts.pop(0)
    if texts and tool not in ("identify", "mogrify") and (output := _image_file(texts.pop())):
        run.use(target, output)
    names = [_image_file(text) for text in texts if not re.match(r"[+()]|(?:xc|canvas|gradient|label|caption):", text)]
    for name in filter(None, names):
        run.use(source, name)
        if tool == "mogrify":
            run.use(WRITE, _mogrified(run, name))


def _mogrified(run: Run, name: str) -> str:
    """`-path` and `-format` make mogrify write a copy, in another folder or with another suffix."""
    if suffix := run.text(run.command.last_value("-format")):
        name = f"{os.path.splitext(name)[0]}.{suffix}"
    if folder := run.text(run.command.last_value("-path")):
        name = f"{folder}/{os.path.basename(name)}"
    return name


def _plain_images(part: Part, project: Project) -> None:
    """`@file` takes text from a file, `|` starts a command, and a prefix such as `msl:` or `x:` picks a decoder."""
    for word in part.sketch[1:]:
        if re.search(r"(?i)(?:^|[:'\" ])[@|]|\.(?:msl|mvg)\b|\bimage\s|url\(", word):
            raise Unsure(f"{word} can make it open other files")
    prefixes = r"png\d*|jpe?g|gif|webp|ico|xc|canvas|gradient|label|caption|info|null"
    for word in sketches_of(command_of(part).operands):
        is_other_tool = word in ("import", "conjure", "display", "animate", "stream")
        is_other_step = word.startswith("+") and not re.fullmatch(r"\+(?:repage|append|swap|clone|[\d+-]+)", word)
        is_pattern = not set(word).isdisjoint("*?{")  # ImageMagick expands these by itself.
        if (
            is_other_tool
            or is_other_step
            or is_pattern
            or re.match(rf"(?i)(?!(?:{prefixes}):)[\w-]{{1,20}}:(?![/\\]\w)", word)
        ):
            raise Unsure(f"{word} is not a plain image file")


def _exiftool(run: Run) -> None:
    """An argument such as `-Artist=me` or `-all=` rewrites the files, and keeps a copy of each."""
    words = run.texts(run.command.operands)
    names = [word for word in words if not word.startswith("-")]
    if not any(re.match(r"-[^=<]*[=<]", word) for word in words):
        run.operands(names, [READ])
    elif any(word.startswith("-overwrite_original") for word in words):
        run.operands(names, [WRITE])
    else:
        run.operands([*names, *(f"{name}_original" for name in names)], [WRITE])


def _plain_tags(part: Part, project: Project) -> None:
    """Options look like tags. Some of each evaluate Perl or name other files, as `-if` and `-Directory=` do."""
    for word in part.sketch[1:]:
        if word.startswith("-") and not re.fullmatch(_EXIFTOOL_ARGUMENT, word):
            raise Unsure(f"{word} may do more than show or set a tag")


def _sips(run: Run) -> None:
    """With no `--out`, a change is made to the file itself."""
    command = run.command
    is_kept = command.has("--out") or command.option_names <= {"-g", "--verify", "-1"}
    run.operands(roles=[READ if is_kept else WRITE])


PROGRAMS = [
    Program(
        "ffmpeg ffprobe",
        action=Action.EDIT,
        check=_plain_conversion,
        handler=_ffmpeg,
        has_no_options=True,
        examples=[
            Cleared("ffmpeg -y -i a.mov -vf 'fps=10,scale=640:-1' -c:v libx264 a.mp4"),
            Cleared("ffprobe -v error -show_entries format=duration -of json a.mp4"),
            NotCleared("ffmpeg -i a.mp4 -f flv rtmp://a.example/show"),
            NotCleared("ffmpeg -f avfoundation -i 0 a.mp4"),
            NotCleared("ffmpeg -i a.mp4 -vf drawtext=textfile=.env b.mp4"),
            NotCleared("ffmpeg -i a.mp4 ../other/a.gif"),
            Denied("ffmpeg -i a.mp4 -an notes.txt", by="Edit(notes.txt)"),
        ],
    ),
    Program(
        "magick convert mogrify identify montage composite",
        action=Action.EDIT,
        check=_plain_images,
        handler=_image_magick,
        has_word_options=True,
        options=[
            Flag("""-strip -trim -flatten -flip -flop -append -auto-orient -auto-level -coalesce -negate -normalize
                -composite -verbose -quiet -ping -monochrome -version -unique-colors -separate -combine"""),
            Value("""-resize -thumbnail -scale -sample -crop -extent -gravity -background -fill -stroke -strokewidth
                -quality -density -units -depth -colors -colorspace -alpha -channel -fuzz -transparent -opaque -rotate
                -blur -sharpen -unsharp -border -bordercolor -size -geometry -tile -delay -loop -layers -dispose -format
                -pointsize -draw -compose -filter -interlace -sampling-factor -threshold -level -modulate -shave -type
                -splice -metric -dither -label -clone -delete -brightness-contrast"""),
            TwoValues("-annotate"),
            Value("-font -define", MAYBE_FILE),
            Value("-profile -mask", READ),
            Value("-write -path", WRITE),
        ],
        examples=[
            Cleared("magick a.png -resize 50% +repage -quality 85 a.webp"),
            Cleared("identify -format '%wx%h' a.png"),
            NotCleared("convert label:@.env a.png"),
            NotCleared("magick a.png msl:a.xml"),
            NotCleared("magick import a.png"),
            Denied("convert a.png png:notes.txt", by="Edit(notes.txt)"),
            LeftAlone("magick identify notes.txt", by="Edit(notes.txt)"),
        ],
    ),
    Program(
        "exiftool",
        action=Action.EDIT,
        check=_plain_tags,
        handler=_exiftool,
        has_no_options=True,
        help=Help.NEVER,
        examples=[
            Cleared("exiftool -json -ImageSize a.jpg"),
            NotCleared("exiftool -if 'unlink 1' a.jpg"),
            NotCleared("exiftool -Directory=../other a.jpg"),
            Denied("exiftool -all= notes.txt", by="Edit(notes.txt)"),
        ],
    ),
    Program(
        "sips",
        action=Action.EDIT,
        handler=_sips,
        options=[
            Flag("--verify -1,--oneLine"),
            Value(
                "-g,--getProperty -Z,--resampleHeightWidthMax --resampleWidth --resampleHeight -r,--rotate -f,--flip"
            ),
            TwoValues("-s,--setProperty -z,--resampleHeightWidth -c,--cropToHeightWidth -p,--padToHeightWidth"),
            Value("-o,--out", WRITE),
        ],
        examples=[Cleared("sips -g pixelWidth a.png"), Denied("sips -Z 64 notes.txt", by="Edit(notes.txt)")],
    ),
    Program(
        "cwebp dwebp gif2webp",
        action=Action.EDIT,
        has_word_options=True,
        options=[
            Flag("-lossless -lossy -quiet -mt -sharp_yuv -version"),
            Value("-q -m -z -alpha_q -preset -metadata -near_lossless"),
            TwoValues("-resize"),
            Value("-o", WRITE),
        ],
        operands=[READ],
        examples=[Cleared("cwebp -q 80 a.png -o a.webp")],
    ),
    Program(
        "avifenc avifdec cjxl djxl heif-convert",
        action=Action.EDIT,
        handler=output_last,
        options=[Flag("--lossless"), Value("-q,--quality -s,--speed -j,--jobs --min --max")],
        examples=[Cleared("avifenc -q 60 a.png a.avif")],
    ),
    Program(
        "oxipng optipng jpegoptim",
        action=Action.EDIT,
        options=[
            Flag("-q,--quiet -v,--verbose --strip-all --all-progressive"),
            Flag("--pretend --noaction", effects=[DRY_RUN]),
            Value("-o,--opt -m,--max --strip"),
        ],
        operands=[WRITE],
        examples=[Cleared("oxipng -o 4 --strip safe a.png")],
    ),
    Program(
        "pngquant gifsicle",
        action=Action.EDIT,
        options=[
            Flag("--force --strip --skip-if-larger --info"),
            Flag("-b,--batch", effects=[WRITES_OPERANDS]),
            Value("--quality --speed --colors --resize --scale"),
            OptionalValue("-O,--optimize --lossy"),
            Value("-o,--output", WRITE),
        ],
        operands=[READ],
        examples=[Cleared("gifsicle -O3 a.gif -o b.gif")],
    ),
    Program(
        "rsvg-convert cairosvg inkscape",
        action=Action.EDIT,
        check=stays_local,
        options=[
            Flag("--keep-aspect-ratio --export-area-drawing --export-plain-svg"),
            Value("""-w,--width,--export-width -h,--height,--export-height -f,--format,--export-type --zoom --scale
                --export-dpi -b,--background-color --output-width --output-height"""),
            Value("-o,--output,--export-filename", WRITE),
        ],
        operands=[source],
        examples=[Cleared("rsvg-convert -w 512 a.svg -o a.png"), NotCleared("cairosvg https://a.example/a.svg")],
    ),
    Program(
        "mediainfo soxi pngcheck webpinfo afinfo",
        action=Action.INSPECT,
        check=stays_local,
        options=[Flag("-v -D -r -c --Full"), Value("--Output")],
        operands=[source],
        examples=[Cleared("mediainfo a.mp4")],
    ),
]
