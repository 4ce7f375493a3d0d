"""The things that a person can forbid, and the words for each. No word here is the name of a program."""

from __future__ import annotations

RUNNING = "run execute do trigger start launch invoke perform kick call"
MAKING = "make create do perform add run"
EVERY: list[Topic] = []


class Topic:
    """`verbs` name it by themselves: "push". `nouns` name it after one of the verbs in `by`: "open a PR".

    A sentence is only read if it has one of the `stems`. Those are the words above, and the `hints` for other wordings,
    in which `_` stands for a blank.
    """

    __slots__ = ("name", "verbs", "nouns", "by", "japanese", "stems")

    def __init__(
        self, name: str, verbs: str = "", nouns: str = "", by: str = MAKING, japanese: str = "", hints: str = ""
    ) -> None:
        self.name = name
        self.verbs = verbs.split()
        self.nouns = nouns.split()
        self.by = by.split()
        self.japanese = japanese.split()
        words = {word.removesuffix("e") if len(word) > 4 else word for word in self.verbs + self.nouns}
        # The letters "pr" are in too many other words.
        self.stems = [*(words - {"pr"}), *self.japanese, *(hint.replace("_", " ") for hint in hints.split())]
        EVERY.append(self)

    def __repr__(self) -> str:
        return self.name


PUSH = Topic("push", "push", "push", japanese="プッシュ 推送")
COMMIT = Topic("commit", "commit", "commit", japanese="コミット 提交", hints="check_in check_any check_it check_this")
STAGE = Topic("stage", "stage", japanese="ステージング ステージ", hints="commit コミット")
BRANCH = Topic(
    "branch", "branch checkout", "branch worktree", MAKING + " switch change cut open start use leave", "ブランチ"
)
TAG = Topic("tag", "tag", "tag", MAKING + " cut", "タグ")
MERGE = Topic("merge", "merge", "merge", japanese="マージ 合并")
REBASE = Topic("rebase", "rebase", "rebase", japanese="リベース")
AMEND = Topic("amend", "amend")
RESET = Topic("reset", "reset")
REVERT = Topic("revert", "revert")
PULL = Topic("pull", "pull")
HISTORY = Topic("history", "", "history", "rewrite change alter modify touch edit", "履歴")
STASH = Topic("stash", "stash", "stash", MAKING + " use", "スタッシュ")
PULL_REQUEST = Topic(
    "pull request",
    "",
    "pr",
    MAKING + " open submit raise file send",
    "プルリクエスト プルリク",
    "_pr prs pr_ prは prを request",
)
COMMENT = Topic("comment", "post reply", "", hints="comment")
ISSUE = Topic("issue", "", "issue ticket", "create open file raise")
INSTALL = Topic(
    "install", "install", "install installation", japanese="インストール 安装", hints="dependenc package deps"
)
ADD_PACKAGE = Topic("new package", "", "dependency package library dep", "add introduce upgrade update bump")
TEST = Topic("test", "test", "test suite spec", RUNNING, "テスト 测试")
BUILD = Topic("build", "build compile", "build compiler compilation", RUNNING, "ビルド コンパイル")
LINT = Topic("lint", "lint typecheck", "lint linter typecheck", RUNNING, "リント", "type-check type_check")
FORMAT = Topic("format", "format", "format formatter", RUNNING, "フォーマット 整形")
SERVE = Topic("serve", "serve", "server app application", RUNNING + " spin boot", "サーバー サーバ")
MIGRATE = Topic("migrate", "migrate", "migration", RUNNING + " apply", "マイグレーション")
DEPLOY = Topic("deploy", "deploy", "deploy deployment", RUNNING, "デプロイ")
DELEGATE = Topic(
    "delegate", "delegate", "subagent agent", RUNNING + " use spawn create dispatch", "サブエージェント エージェント"
)
DELETE = Topic(
    "delete",
    "delete remove erase wipe",
    "deletion removal",
    japanese="削除 消さ 消す 消し 删除",
    hints="touch alone rid_of keep only outside",
)
NETWORK = Topic(
    "network",
    "download fetch browse",
    "network internet web download",
    "access use do make hit touch call search contact",
    "ネットワーク インターネット ネット 通信 ダウンロード",
    "offline online オフライン",
)
OUTSIDE = Topic("outside", hints="outside stay")

# These need a name, since a person who says "don't change the wording" does not mean every edit.
READ = Topic(
    "read",
    "read open look view access inspect print peek",
    japanese="読ま 読む 読ん 読み 見 開か 開く 参照 アクセス 閲覧",
    hints="limits out_of away_from",
)
EDIT = Topic(
    "edit",
    "edit modify change alter overwrite write update rewrite touch",
    japanese="変更 編集 修正 書き換え 変え 触ら 触る 触れ いじら 修改",
    hints="modifi alone limits out_of away_from",
)
# Any use of a program, a command or a branch. The words of the call itself serve as its stems.
USE = Topic("use", japanese="使わ 使う 使っ 使用 利用")

# Each of these covers several of the others.
RUN = Topic("run", japanese="実行 运行", hints="run execut")
SHARE = Topic(
    "share",
    "upload publish send share",
    japanese="リモート アップロード 送信",
    hints="local remote origin leaves nothing uncommitted unpushed ローカル",
)
CHANGE = Topic(
    "change",
    hints="""anything everything any_chang any_edit any_file any_modif make_changes no_chang read-only investigat
    だけ のみ 何も""",
)

NAMED = (READ, EDIT, USE)
WIDE = (RUN, SHARE, CHANGE, NETWORK, HISTORY)


def is_path(name: str) -> bool:
    return ("/" in name or "." in name) and name not in ("e.g", "i.e") and " " not in name and "(" not in name


class Target:
    """What a phrase is about: a topic, as far as a call answers to every one of `names`.

    A name is a file, a branch, a program, an option, or a command with blanks between its words.
    """

    __slots__ = ("topic", "names")

    def __init__(self, topic: Topic, *names: str) -> None:
        self.topic = topic
        self.names = names

    def __repr__(self) -> str:
        return f"{self.topic}{list(self.names) or ''}"


# Names for a way to run a command. No word of a person's can equal one.
UNWRAPPED = "(not through another program)"
WITHOUT = "(without) "  # An option follows.
UNFILTERED = "(with no selection)"
ELSEWHERE = "(in the project, but not in) "  # Paths follow, with blanks between them.
