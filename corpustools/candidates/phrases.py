"""The paper's conditions on Japanese base phrases, each as a predicate, with and without KNP's features."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..model.document import BUNSETSU, Document, Piece, Span, Token
from ..model.heads import head_by_tags


@lru_cache(maxsize=256)
def _parts(tag: str) -> tuple[str, str]:
    """名詞 and 数詞 for 名詞-数詞."""
    pos, _, subpos = tag.partition("-")
    return pos, subpos


class Phrase(NamedTuple):
    """A base phrase. `features` is `None` in a document that the analyser has not seen."""

    pieces: tuple[Piece, ...]
    tokens: Sequence[Token]
    head: Token
    features: str | None
    next_in_bunsetsu: "Phrase | None"

    def is_noun(self) -> bool:
        """屋根, これ and 三回 are nouns; 赤い and この are not."""
        pos, subpos = _parts(self.head.tag)
        nominal = pos in ("名詞", "未定義語") or subpos == "名詞形態指示詞" or subpos.startswith("名詞性")
        return nominal and (self.features is None or "<体言>" in self.features)

    def is_nominal_predicate(self) -> bool:
        """A noun that takes arguments as a verb does: 予防 in 口臭の予防."""
        if self.features is not None:
            return "<非用言格解析" in self.features
        return (
            _parts(self.head.tag)[1] == "サ変名詞"
            and not all("ァ" <= character <= "ヿ" for character in self.head.form)  # katakana
            and not any(_parts(token.tag)[0] == "判定詞" for token in self.tokens)
        )

    def is_inside_compound(self) -> bool:
        """Not the tail of its compound: 瓦 in 瓦屋根. Before a nominal predicate (口臭予防), it is one."""
        following, last = self.next_in_bunsetsu, self.tokens[-1]
        if following is None or _parts(last.tag)[0] == "助詞" or _parts(last.tag)[1] == "括弧終":
            return False
        return following.is_noun() and not following.is_nominal_predicate()

    def is_numeral(self) -> bool:
        """三回, 第２章."""
        return any(_parts(token.tag)[1] == "数詞" for token in self.tokens)

    def is_formal_noun(self) -> bool:
        """A noun in form only: こと, の, and the さ of 高さ."""
        return _parts(self.head.tag)[1] in ("形式名詞", "名詞性述語接尾辞")


def phrases_of(document: Document, spans: list[Span], *, use_features: bool) -> list[Phrase]:
    features = [span.extra.get("knp:features", "") for span in spans]
    # Named entities and memos are features too, but the analyser is known by its marks of nouns and predicates.
    analysed = use_features and any("<体言>" in text or "<用言:" in text for text in features)
    starts = {span.pieces[0][:2] for span in document.spans if span.kind == BUNSETSU}
    phrases: list[Phrase] = []
    for span, text in zip(reversed(spans), reversed(features), strict=True):
        following = phrases[-1] if phrases and phrases[-1].pieces[0][:2] not in starts else None
        tokens = document.tokens(span)
        head = tokens[head_by_tags(tokens)] if tokens else Token("")
        phrases.append(Phrase(span.pieces, tokens, head, text if analysed else None, following))
    return phrases[::-1]
