package document

// HTML is read token by token rather than as a tree, since a tree cannot be
// written back byte for byte. A passage is the text and the inline tags between
// two tags of any other kind.

import (
	"errors"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

type htmlReader struct {
	*source
	tokens *html.Tokenizer
	open   openElements
	start  int     // of the pieces
	run    []piece // since the last block's tag
}

func readHTML(s *source) (func() []edit, error) {
	r := htmlReader{source: s, tokens: html.NewTokenizer(strings.NewReader(s.text)), open: openElements{count: map[string]int{}}}
	r.tokens.AllowCDATA(true)
	r.tokens.SetMaxBuf(MaxTag)
	for offset := 0; ; {
		token := r.tokens.Next()
		if errors.Is(r.tokens.Err(), html.ErrBufferExceeded) || len(r.tokens.Raw()) >= MaxTag {
			return nil, s.errorAt(offset, "%w", errLongTag)
		}
		if token == html.ErrorToken {
			return s.replacePassages, r.finish(offset)
		}
		raw := s.text[offset : offset+len(r.tokens.Raw())]
		if len(r.run) == 0 {
			r.start = offset
		}
		if err := r.take(token, offset, raw); err != nil {
			return nil, err
		}
		if err := s.checkPieces(offset, len(r.run)); err != nil {
			return nil, err
		}
		offset += len(raw)
	}
}

// finish refuses what would swallow the rest of the page unseen.
func (r *htmlReader) finish(offset int) error {
	if offset < len(r.text) {
		return r.errorAt(offset, "the tag that starts here never ends: look for a missing > or quote")
	}
	if top := r.open.top(); top.is(rawText) {
		return r.errorAt(top.offset, "<%s> is never closed", top.name)
	}
	return r.flush()
}

func (r *htmlReader) take(token html.TokenType, offset int, raw string) error {
	switch {
	case token == html.StartTagToken || token == html.SelfClosingTagToken:
		return r.startTag(token == html.SelfClosingTagToken, offset, raw)
	case token == html.EndTagToken:
		name, _ := r.tokens.TagName()
		e := newElement(string(name), offset)
		r.open.close(e.name)
		if !e.is(inline) {
			return r.flush()
		}
		r.run = append(r.run, piece{kind: closing, text: e.name, raw: raw})
	case strings.HasPrefix(raw, "<!--") && token == html.CommentToken && !strings.HasSuffix(raw, "->") && !strings.HasSuffix(raw, "--!>"):
		return r.errorAt(offset, "the comment that starts here is never closed")
	case r.open.top().frozen || strings.HasPrefix(raw, "<![CDATA["):
		r.run = append(r.run, piece{kind: barrier, raw: raw})
	case token == html.TextToken:
		r.run = appendHTMLText(r.run, raw)
	default:
		r.run = append(r.run, piece{kind: empty, raw: raw})
	}
	return nil
}

func (r *htmlReader) startTag(selfClosing bool, offset int, raw string) error {
	tag := r.tokens.Token()
	e := newElement(tag.Data, offset)
	if selfClosing || e.name == "noscript" {
		r.tokens.NextIsNotRawText()
	}
	r.open.closeImplied(e)
	outer := r.open.top()
	e.frozen = isFrozen(e, outer, tag.Attr)
	alone := selfClosing || e.is(void)
	if !alone {
		r.open.push(e)
	}
	switch {
	case len(r.open.stack) > MaxDepth:
		return r.errorAt(offset, "%w", errTooDeep)
	case e.name == "br" && outer.frozen:
		r.run = append(r.run, piece{kind: barrier, raw: raw})
	case !e.is(inline) || outer.frozen && !e.frozen:
		return r.flush()
	case alone:
		r.run = append(r.run, piece{kind: empty, raw: raw})
	default:
		r.run = append(r.run, piece{kind: opening, text: e.name, raw: raw, frozen: e.frozen})
	}
	return nil
}

// flush makes a passage of the run, if there are words in it.
func (r *htmlReader) flush() error {
	run := r.run
	r.run = r.run[:0]
	if !slices.ContainsFunc(run, piece.isWorded) {
		return nil
	}
	p := &passage{start: r.start, end: r.start, pieces: slices.Clone(run), escape: htmlEscaper(run), placeholders: entity}
	for _, piece := range run {
		p.end += len(piece.raw)
	}
	separateLinks(p.pieces)
	return r.add(p)
}

// separateLinks keeps the links of a menu, with no words between them, from being read as one sentence.
func separateLinks(pieces []piece) {
	inLink := false
	for _, p := range pieces {
		if p.kind != words && p.text == "a" {
			inLink = p.kind == opening
		} else if p.isWorded() && !inLink {
			return
		}
	}
	for i, p := range pieces {
		if p.kind == opening && p.text == "a" && !p.frozen {
			pieces[i].kind = barrier
		}
	}
}
