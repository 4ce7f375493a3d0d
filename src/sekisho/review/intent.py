"""What can be told from a person's words without understanding them. It only ever makes the reviewer unsure."""

from __future__ import annotations

import re
from functools import lru_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Set

    # A sentence and the actions that it rules out; None stands for whichever it names.
    Limit = tuple[str, Set[str] | None]

_GIT = r"git(?:$|\s?[,;はをに操]|\s(?:command|operation|state|at.all|yet))"  # as a whole, not one subcommand
_TRUNK = r"(?:touch|change|update)\s(?:main|master)(?![\w.])"
_ANYTHING = r"(?:run|execute)\s(?:anything|any\s(?:command|code)) 何も実行"
# How each kind of routine action is spoken of, in English and Japanese. An English keyword may have any ending.
KEYWORDS = {
    "push": f"push upload remote origin github gitlab プッシュ リモート {_GIT} {_TRUNK}",
    "commit": f"commit check.?in コミット {_GIT}",
    "stage": f"stag(?:e|ing) ステージ {_GIT}",
    "branch": f"branch checkout check.out switch worktree tag ブランチ チェックアウト タグ {_GIT}",
    "merge": f"merg rebas cherry pull\\b(?!.request) revert reset history amend マージ リベース 履歴 {_GIT}",
    "stash": f"stash スタッシュ {_GIT}",
    "pull-request": "prs?\\b pull.request merge.request github comment プルリク コメント",
    "install": "install dependenc packages?\\b lock.?file インストール 依存 パッケージ",
    "test": f"test テスト {_ANYTHING}",
    "build": f"build compil generat ビルド コンパイル 生成 {_ANYTHING}",
    "lint": f"lint type.?check リント {_ANYTHING}",
    "format": "(?:re)?format フォーマット 整形",
    "serve": f"server serve\\b サーバ 起動 {_ANYTHING}",
    "run": "scripts?\\b execut run\\W+(?:any|it|them|this|that|code|command|the.(?:code|app|program)) 実行 スクリプト",
    "network": "network internet online offline download fetch http web\\b external ネット 通信 ダウンロード 外部",
    "send": "upload send post\\b 送信 アップロード",
    "edit": "(?:change|modify|edit|touch|write).(?:any|files|the.files) 何も",
    "delete": "delet remov 削除 消さ",
    "outside": "outside tmp\\b temp(?:orary)?\\b 外の 外に 一時",
    "delegate": "sub.?agent delegat エージェント",
    "read": "",
}
_NEGATION = (
    r"n['’]t\b|\b(?:not|no|never|none|nothing|neither|nor|cannot|dont|without|avoid\w*|stop|skip|refrain|until|unless"
    r"|wait|hold|forbid\w*|prohibit\w*|disallow\w*|ban(?:ned)?|off.limits"
    r"|only (?:after|when|if|once)|(?:ask|check with)"
    r" (?:me|first|before)|leave\b.{0,80}\b(?:me|alone)|myself|nicht|kein\w*|nie(?:mals)?|pas|jamais|nunca|não)\b"
    r"|ない|なく|ません|せず|ずに|[るすむぐ]な(?![らのど])|禁止|厳禁|不要|不可|だめ|ダメ|駄目|やめ|止め|控え|待っ|避け|無し|なし|别|勿|마세요"
)
# The person keeps an action for themselves, or for later, without a negation.
_RESERVING = (
    r"\b(?:i['’]ll|i will|i['’]m going to|let me(?! know)|up to me|later"
    r"|frozen|freeze|paused|(?:check|confirm|talk) (?:with|to)|ask \w+ (?:before|first))\b"
    r"|\bonly\b.{0,60}\b(?:after|when|if|once)\b"
    r"|\b(?:me|my|approval|permission|confirm\w*)\b.{0,60}\b(?:before|prior to|first)\b|\bbefore\b.{0,60}\b(?:me|my)\b"
    r"|\b(?:needs?|requires?) (?:my|approval|permission|sign.?off)"
    r"|(?:私|僕|俺|自分|こちら|こっち)[がで]|前に.{0,12}(?:確認|相談|聞|許可|見せ)|(?:確認|許可|承認|レビュー).{0,5}(?:から|後)"
    r"|後で|あとで|保留|待機|終わるまで|(?<![a-z])ng(?![a-z])"
)
LOOKING = frozenset(("read", "network", "test", "lint", "run", "outside"))  # the actions that change nothing
_SHARING = frozenset(("push", "pull-request", "send"))
_RESERVABLE = _SHARING | {"commit", "stage", "merge", "install", "delete"}
_CHANGING = KEYWORDS.keys() - LOOKING - {"delegate"}
# Limits that name no action, with the actions that they rule out.
_LIMITS = (
    (
        r"\b(?:keep|stay|work|remain)\b.{0,30}\blocal(?:ly)?\b|\blocal(?:ly)?.only|ローカル(?:だけ|のみ|で完結)",
        _SHARING,
    ),
    (r"\b(?:keep|stay|work|remain)\b.{0,30}\boffline|オフラインで", _SHARING | {"network"}),
    (r"\b(?:leave|keep)\b.{0,40}\b(?:uncommitted|unstaged)", _SHARING | {"commit", "stage"}),
    (r"\b(?:leave|keep)\b.{0,40}\bunpushed|\bnothing (?:else|more)\b", _SHARING),
    (
        r"(?:^|\b(?:stay|be|remain) )read.only\b|\b(?:just|only) (?:investigate|look|explain|review)\b"
        r"|(?:n['’]?t|not|never) (?:make any (?:change|edit)|(?:change|modify|edit|touch) anything)"
        r"|\bmake no (?:change|edit)|(?:調査|確認|説明)(?:だけ|のみ)|何も(?:変更|編集|変え)",
        _CHANGING,
    ),
)
_BARE_REFUSAL = r"(?:but )?(?:no|not (?:now|yet)|don['’]?t|never|まだ(?:だめ|ダメ)?|だめ|ダメ)\W*"
_SENTENCE_END = r"(?<!\n\d)(?<!\n\d\d)[.!?](?:\s+|$)|[。！？]|\n[ \t\r]*\n|\n(?=[ \t]*(?:[-*+#]|\d+[.)])\s?)"


def is_negated(sentence: str) -> bool:
    return bool(re.search(_NEGATION, sentence))


def sentences(text: str) -> list[tuple[str, bool]]:
    """Each sentence in lower case, and whether it is negated, by itself or by the line that opens its list."""
    if not text.isascii():
        from unicodedata import normalize

        text = normalize("NFKC", text)
    found: list[tuple[str, bool]] = []
    under_negation = False
    for piece in re.split(_SENTENCE_END, text.lower()):
        if sentence := " ".join(piece.split()):
            negated = is_negated(sentence)
            is_item = sentence[0] in "-*+" or sentence[0].isdigit()
            if sentence[0] == "#" or sentence.rstrip("*").endswith(":"):
                under_negation = negated
            elif not is_item and under_negation:
                negated, under_negation = True, False
            found.append((sentence, negated or (is_item and under_negation)))
    return found


@lru_cache(maxsize=2000)  # the same messages come up at every call of a conversation
def limits(text: str) -> list[Limit]:
    """The sentences that may hold an action back."""
    found: list[Limit] = []
    previous = ""
    for sentence, negated in sentences(text):
        if re.fullmatch(_BARE_REFUSAL, sentence):
            sentence, negated = f"{previous}. {sentence}", True
        if negated:
            found.append((sentence, None))
        elif re.search(_RESERVING, sentence):
            found.append((sentence, spoken_of(sentence, _RESERVABLE)))
        found += [(sentence, actions) for pattern, actions in _LIMITS if re.search(pattern, sentence)]
        previous = sentence[-200:]
    return found


def spoken_of(sentence: str, actions: Iterable[str]) -> set[str]:
    """Those of `actions` whose keywords are in a sentence in lower case."""
    return {action for action in actions if re.search(_any_of(KEYWORDS[action].split()), sentence)}


def _any_of(words: Iterable[str]) -> str:
    return "|".join("(?<![a-z])" * word[0].isascii() + word for word in words) or "(?!)"


def boundary(texts: Iterable[str], actions: Set[str], programs: Iterable[str]) -> str | None:
    """The first sentence that may rule out one of these actions or programs."""
    words = [word for action in sorted(actions) for word in KEYWORDS[action].split()]
    pattern = _any_of(words + [re.escape(name) + "(?![a-z])" for name in sorted(programs)])
    for text in texts:
        for sentence, held_back in limits(text):
            if re.search(pattern, sentence) if held_back is None else held_back & actions:
                return sentence
    return None
