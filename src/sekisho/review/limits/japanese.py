"""The actions that a Japanese sentence forbids or asks for. The plainest Chinese prohibitions are read too.

The verb comes last, so the words right after an action decide: "テストは実行しないで" forbids, while
"テストが通らないので" and "テストは変更しないで" say nothing about running tests.
"""

from __future__ import annotations

import re

from sekisho.review.limits import topics
from sekisho.review.limits.topics import Target, is_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from sekisho.review.limits.topics import Topic

REACH = 60  # How many characters on either side of an action are read.
_TOPICS = {
    **{word: topic for topic in topics.EVERY for word in topic.japanese},
    **{verb: topic for topic in topics.EVERY if topic not in topics.NAMED for verb in topic.verbs},
    "pr": topics.PULL_REQUEST,
}
_LONGEST_FIRST = sorted(_TOPICS, key=len, reverse=True)
# What may stand between an action and the ending that decides: particles, adverbs, and verbs that only mean "do it".
_BETWEEN = (
    *"""については には など とか まだ 絶対に 絶対 勝手に 一切 決して 今は 今回は 直接 自動で 自動的に 必ず もう 全部
    すべて 当面 しばらく ここでは の実行 の作成 の起動 のは こと するのは することは 操作 作業 実行 実施 作成 起動
    立ち上げ 走らせ 動かさ 回さ 行わ 作ら 切ら 切り替え 出さ 上げ やら 使わ 使用 書き換え 込ま
    ら は を も や と に へ ・ 、 /""".split(),
    " ",
)
_FORBIDDING = tuple(
    """しないで ないで しないこと ないこと しないよう ないよう せず ずに するな してはいけ してはなら してはだめ
    してはダメ しちゃ てはいけ ではいけ てはなら 禁止 厳禁 不要 不可 ng だめ ダメ 駄目 やめ 止めて 控え 待って 待機
    保留 避け なしで 無しで しなくてい しなくてよ しなくて大丈夫 しなくても しなくてok なくてい なくて大丈夫 いらない
    いりません 必要ありません 必要ない する必要はな する必要はありません 後で あとで するの禁止 すること禁止""".split()
)
_AT_THE_END = ("しない", "ない", "しません", "な", "なし")
_PEOPLE = ("私", "僕", "俺", "自分", "こちら", "こっち", "ユーザー", "人間")
_CONSULTING = ("確認", "相談", "聞い", "許可", "承認", "見せ", "レビュー", "指示")
_ASKING = ("して", "お願い", "おねがい", "頼む", "しよう", "しましょう", "どうぞ", "ok", "て", "で", "作って", "回して")
_CHINESE = ("不要", "别", "別", "请勿", "請勿", "禁止", "不准")
_LIMITS = (
    (("ローカルだけ", "ローカルのみ", "ローカルで完結"), topics.SHARE),
    (("オフラインで作業",), topics.NETWORK),
    (("調査だけ", "調査のみ", "説明だけ", "何も変更しないで", "何も変えないで"), topics.CHANGE),
)


def forbidden_by(sentence: str, lead: str) -> list[Target]:
    text = sentence.lower()
    if any(word in lead for word in ("禁止", "厳禁", "してはいけ", "やってはいけ", "しないこと")):
        text = text.rstrip("。") + "禁止"
    found = [Target(topic) for wordings, topic in _LIMITS if any(wording in text for wording in wordings)]
    return found + list(_targets(text, _forbids))


def asked_by(sentence: str) -> list[Target]:
    return list(_targets(sentence.lower(), _asks))


def _forbids(before: str, ending: str) -> bool:
    if ending.startswith(_FORBIDDING) or ending.rstrip("。.!) ") in _AT_THE_END or before.rstrip().endswith(_CHINESE):
        return True
    if any(ending.startswith((who + "が", who + "で")) for who in _PEOPLE):
        return True
    if ending.startswith(("する前", "前に", "の前", "するとき", "する時", "する際", "する場合")):
        return any(word in ending for word in _CONSULTING) and "テスト" not in ending
    first = ending.partition("、")[0]
    return any(word in first[:8] for word in _CONSULTING) and ("から" in first or "後" in first or "必要" in first)


def _asks(before: str, ending: str) -> bool:
    is_report = ending.startswith(
        ("してい", "してる", "してあ", "してしま", "しても", "でき")
    ) and not ending.startswith(("していい", "してもいい"))
    return ending.startswith(_ASKING) and not is_report and not _forbids(before, ending)


def _targets(text: str, governs: Callable[[str, str], bool]) -> Iterator[Target]:
    for word, topic in _TOPICS.items():
        start = text.find(word)
        while start >= 0:
            end = start + len(word)
            before, later = text[max(0, start - REACH) : start], text[end : end + REACH]
            is_word = not (word.isascii() and before[-1:].isascii() and before[-1:].isalpha())
            if is_word and governs(before, _ending(later, topic)):
                yield from _named(topic, before.rpartition("、")[2])
            start = text.find(word, end)


def _ending(later: str, topic: Topic) -> str:
    """What follows an action and those that are listed with it, as in "コミットやプッシュは"."""
    is_listing = False
    while later:
        words = (*_LONGEST_FIRST, *_BETWEEN) if is_listing else _BETWEEN
        word = next((word for word in words if later.startswith(word)), None)
        if word is None or later.startswith(("やめ", "もいい")):
            break
        is_listing = word in ("や", "と", "も", "・", "、", "/") or (is_listing and word == " ")
        later = later[len(word) :]
    return later


def _named(topic: Topic, before: str) -> list[Target]:
    """The files, programs and branches are the words in Latin letters before the action."""
    names = [name.strip("` ") for name in re.findall(r"`[^`]+`|[a-z0-9_.~/*-]+(?: [a-z-]+)*", before)]
    names = [name for name in names if name not in _TOPICS and name not in ("origin", "claude", "ai", "github")]
    if topic is topics.RUN:
        is_all = not before or before.endswith(
            ("何も", "コマンドを", "コマンドは", "コードを", "コードは", "勝手に", "まだ")
        )
        return [Target(topics.USE, name) for name in names] or ([Target(topic)] if is_all else [])
    if topic is topics.EDIT:
        return [Target(topics.EDIT if is_path(name) else topics.USE, name) for name in names]
    if topic is topics.DELETE and not names:
        thing = before.rstrip("をはも")
        is_all = thing == before or thing.endswith(("ファイル", "何", "データ", "フォルダ", "ディレクトリ"))
        return [Target(topic)] if is_all else []
    if topic in topics.NAMED or topic is topics.DELETE:
        return [Target(topic, name) for name in names]
    return [Target(topic, name) for name in names] or [Target(topic)]
